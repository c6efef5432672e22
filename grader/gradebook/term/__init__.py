"""What a term adds to the marks: waivers, groups, excused work, and the history of it all."""
