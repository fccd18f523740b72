"""The Wasserstein distance W₁ and its sampling floor."""
