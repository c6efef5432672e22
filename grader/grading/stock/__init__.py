"""What courses written for stock nbgrader rely on. docs/stock.md lists where we differ."""
