- id: tfdoctor
  name: tfdoctor check --project
  description: Check that the project's requirements install, and that they suit its TensorFlow code.
  entry: tfdoctor check --project .
  language: python
  pass_filenames: false
  files: '(\.(py|ipynb|txt|in|toml|cfg|ya?ml|lock)|Pipfile|Dockerfile[^/]*)$'
