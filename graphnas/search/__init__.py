"""Strategies, the search driver, the trial log and executors."""
