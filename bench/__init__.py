"""The `graphnas-bench` command: experiments, result rows and what is made from them."""
