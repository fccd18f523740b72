"""The noise level a(t) and the steps γ_n."""
