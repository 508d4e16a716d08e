- id: webnn-spec
  name: Check the steps of the WebNN spec
  description: Fails if index.bs has a defect that the last commit does not have.
  language: python
  entry: webnn-spec check index.bs --base HEAD:index.bs
  files: ^index\.bs$
  pass_filenames: false
