"""Laws computed without sampling."""
