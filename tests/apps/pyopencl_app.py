"""An application that caches its program binaries: a sum, a scan and a sort."""
import numpy
import pyopencl
import pyopencl.array
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
numbers = numpy.random.default_rng(1).integers(0, 1 << 16, 10000, dtype=numpy.int32)
print(pyopencl.array.sum(pyopencl.array.to_device(queue, numbers)).get())
scan = InclusiveScanKernel(context, numpy.int32, "a+b", neutral="0")
print(scan(pyopencl.array.to_device(queue, numbers)).get()[-1])
sort = RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
(ordered,), _ = sort(pyopencl.array.to_device(queue, numbers), key_bits=16)
print(ordered.get()[::2000])
