"""The log side of the five cases that started the project, from the command line."""

from tests.logs.samples import words
from tests.support.cli import faults, report_of


def explain(log):
    report = report_of("explain", "-", input=log)
    return report, {finding["id"]: finding for finding in report["findings"]}


def test_tensorrt_is_harmless_beside_leaked_workers_and_a_short_dataset():
    report, found = explain("""\
2020-04-02 08:00:01.1: W dso_loader.cc:55] Could not load dynamic library 'libnvinfer.so.6'
2020-04-02 08:00:01.2: W py_utils.cc:30] Cannot dlopen some TensorRT libraries.
Epoch 1/30
WARNING:tensorflow:multiprocessing can interact badly with TensorFlow, causing nondeterministic
Epoch 2/30
2020-04-02 08:09:40.7: W executor.cc:217] StartAbort Out of range: End of sequence
WARNING:tensorflow:Your input ran out of data; interrupting training. Make sure that your dataset
or generator can generate at least `steps_per_epoch * epochs` batches (in this case, 4500 batches).
""")
    assert faults(report) == ["dataset-exhausted", "worker-leak"]
    assert found["tensorrt-not-found"]["severity"] == "info"
    assert "4500 batches (steps times epochs)" in found["dataset-exhausted"]["summary"]
    assert "use_multiprocessing=True" in found["worker-leak"]["summary"]


def test_the_line_of_a_generator_that_adds_operations_is_named():
    report, found = explain("""\
Traceback (most recent call last):
  File "/srv/env/lib/python3.7/site-packages/keras/utils/data_utils.py", line 650, in next_sample
    return six.next(_SHARED_SEQUENCES[uid])
  File "/home/ana/tagger/batches.py", line 31, in sentences
    yield tf.nn.embedding_lookup(table, ids), tags
  File "/srv/env/lib/python3.7/site-packages/tensorflow/python/framework/ops.py", line 2998, in _c
    raise RuntimeError("Graph is finalized and cannot be modified.")
RuntimeError: Graph is finalized and cannot be modified.
""")
    assert faults(report) == ["graph-growth"]
    assert found["graph-growth"]["location"] == "/home/ana/tagger/batches.py:31"


def test_an_empty_gpu_with_a_limit_of_137_gb_is_pinned_host_memory():
    report, found = explain("""\
I cuda_executor.cc:984] could not open file to read NUMA node: /sys/bus/pci/devices/0000:0a:00.0
W allocator.h:61] could not allocate pinned host memory of size: 2147483648
W bfc_allocator.cc:497] Allocator (gpu_host_bfc) ran out of memory trying to allocate 1.77GiB (round
ed to 1900523520)requested by op _EagerConst
I bfc_allocator.cc:1114] Stats:
Limit: 137438953472
InUse: 0
MaxInUse: 0
InternalError: Failed copying input tensor: Dst tensor is not initialized.
""")
    assert faults(report) == ["pinned-memory-exhausted"]
    said = words(found["pinned-memory-exhausted"])
    for part in ("not GPU memory", "1.77 GiB", "137438953472", "constant", "/CPU:0", "stream"):
        assert part in said


def test_a_large_tensor_at_batch_size_one_is_the_validation_batch():
    report, found = explain("""\
80/80 [==============================] - ETA: 0s - loss: 0.3120
ResourceExhaustedError:  OOM when allocating tensor with shape[20,256,256,256] and type float on \
/job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc
\t [[node unet/up3/concat (defined at D:/scans/fit.py:58) ]]
 [Op:__inference_test_function_5120]
""")
    assert faults(report) == ["gpu-out-of-memory"]
    said = words(found["gpu-out-of-memory"])
    for part in ("1.25 GiB", "in validation", "batch of 20", "not batched like the training data"):
        assert part in said


def test_a_flood_of_threads_is_counted_and_the_mkl_build_named_with_no_claim_of_a_leak():
    report, found = explain(
        "I cpu_feature_guard.cc:145] This TensorFlow binary is optimized with Intel(R) MKL-DNN\n"
        "OMP: Info #156: KMP_AFFINITY: 4 available OS procs\n"
        + "".join(
            f"OMP: Info #250: KMP_AFFINITY: pid 9 tid {90 + n} thread {n} bound to OS proc set 0\n"
            for n in range(96)
        )
    )
    assert faults(report) == ["thread-oversubscription"]
    said = words(found["thread-oversubscription"])
    assert "96 threads for 4 CPUs" in said
    assert "MKL build" in said
    assert "leak" not in said
