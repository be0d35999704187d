- id: listing-failed
  group: driver
  scope: environment
  severity: error
  title: TensorFlow failed to list GPUs that the driver shows
  why: The failure happened when tfdoctor ran TensorFlow, and no known cause explains it.
  fix: run again with TF_CPP_MAX_VLOG_LEVEL=1, which logs each library that TensorFlow opens
