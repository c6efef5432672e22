"""All that is stored: nbgrader's gradebook, our records, receipts and deadlines."""
