"""The express lane for large inputs. It can only clear a record; any doubt is left to the ordinary path."""
