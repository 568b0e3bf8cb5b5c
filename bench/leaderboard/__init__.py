"""The leaderboard, made from rows alone."""
