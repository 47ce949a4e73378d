"""An application that opens the loader with dlopen and caches its program binaries."""
import cv2
import numpy

picture = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (240, 320, 3), dtype=numpy.uint8))
grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
small = cv2.resize(cv2.GaussianBlur(grey, (5, 5), 1.5), (200, 150))
print(cv2.Canny(small, 20, 60).get().sum())
