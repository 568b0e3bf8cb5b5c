"""Search strategies: each proposes choices in any space and is told their rewards."""
