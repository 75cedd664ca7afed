// Package jpeg compresses screen pixels with libjpeg-turbo.
package jpeg

/*
#cgo LDFLAGS: -lturbojpeg
#cgo noescape tjCompress2
#cgo nocallback tjCompress2
#include <turbojpeg.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"porthole/pipeline/frame"
)

// with runs a call of the library on a compressor of its own, which costs microseconds to make.
func with(call func(C.tjhandle) C.int) error {
	handle := C.tjInitCompress()
	if handle == nil {
		return errors.New("libjpeg-turbo is out of memory")
	}
	defer C.tjDestroy(handle)
	if call(handle) != 0 {
		return fmt.Errorf("libjpeg-turbo: %s", C.GoString(C.tjGetErrorStr2(handle)))
	}
	return nil
}

func pixels(m *frame.Image) *C.uchar { return (*C.uchar)(unsafe.Pointer(&m.Pix[0])) }

// Append appends m to dst as a JPEG file with halved colour resolution. Quality runs from 1 to 100.
func Append(dst []byte, m *frame.Image, quality int) ([]byte, error) {
	err := with(func(handle C.tjhandle) C.int {
		// The library grows this buffer to fit, where one of ours would have to fit the worst case.
		var out *C.uchar
		var size C.ulong
		status := C.tjCompress2(handle, pixels(m), C.int(m.Rect.Dx()), C.int(m.Stride*4), C.int(m.Rect.Dy()), C.TJPF_BGRX,
			&out, &size, C.TJSAMP_420, C.int(quality), C.TJFLAG_ACCURATEDCT)
		defer C.tjFree(out)
		if status == 0 {
			dst = append(dst, unsafe.Slice((*byte)(out), size)...)
		}
		return status
	})
	return dst, err
}

// Planes converts m, whose sides are even, to full-range BT.601 I420, reusing buf.
func Planes(buf []byte, m *frame.Image) ([]byte, error) {
	size := m.Rect.Size()
	if size.X%2 != 0 || size.Y%2 != 0 || size == (image.Point{}) {
		return nil, fmt.Errorf("cannot halve a picture of %v", size)
	}
	buf = slices.Grow(buf[:0], size.X*size.Y*3/2)[:size.X*size.Y*3/2]
	return buf, with(func(handle C.tjhandle) C.int {
		return C.tjEncodeYUV3(handle, pixels(m), C.int(size.X), C.int(m.Stride*4), C.int(size.Y), C.TJPF_BGRX,
			(*C.uchar)(&buf[0]), 1, C.TJSAMP_420, 0)
	})
}
