"""Files and folders: finding, fetching, writing and versioning them."""
