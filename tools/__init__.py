"""Drivers that judge the suite itself. Each is a session of the noxfile."""
