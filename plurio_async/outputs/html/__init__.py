"""The agenda site: a front page, and beside it a folder with all the rest.

`parts` renders each event. `assembly` puts those into files, and `folder` publishes the files.
"""
