"""What can be wrong with a project, one module for each subject."""
