"""What commands share: their options, and the files that those name."""
