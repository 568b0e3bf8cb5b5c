"""What a search hands to its user: a saved model, its predictions, and a report."""
