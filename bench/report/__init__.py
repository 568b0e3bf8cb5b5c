"""Tables, plots and verdicts, as a pure function of rows."""
