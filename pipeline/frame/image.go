// Package frame holds the pixel containers and the tile geometry that every stage of the pipeline shares.
package frame

import (
	"bytes"
	"image"
	"unsafe"
)

// MaxSide is the longest side, in pixels, of a picture that can be sent.
const MaxSide = 16384

// Image is a bitmap of 0xXXRRGGBB pixels, the layout in which desktops hand out their screens.
// The X byte is arbitrary: comparisons see it, coders ignore it.
type Image struct {
	Pix    []uint32 // starts at Rect.Min
	Stride int      // in pixels
	Rect   image.Rectangle
}

// New returns a black image that covers r.
func New(r image.Rectangle) Image {
	return Image{make([]uint32, r.Dx()*r.Dy()), r.Dx(), r}
}

// Wrap views BGRX bytes, stride of them to a row, as the image that covers r.
func Wrap(pix []byte, stride int, r image.Rectangle) Image {
	return Image{unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(pix))), len(pix)/4), stride / 4, r}
}

// Bytes views pixels as their BGRX bytes.
func Bytes(pix []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), len(pix)*4)
}

// Same reports whether two runs of pixels are equal, using the runtime's SIMD comparison.
func Same(a, b []uint32) bool { return bytes.Equal(Bytes(a), Bytes(b)) }

// Offset returns the index in Pix of the pixel at x, y.
func (m *Image) Offset(x, y int) int { return (y-m.Rect.Min.Y)*m.Stride + x - m.Rect.Min.X }

// Row returns the pixels of row y from x0 up to x1.
func (m *Image) Row(y, x0, x1 int) []uint32 {
	i := m.Offset(x0, y)
	return m.Pix[i : i+x1-x0]
}

// Prefetch has the processor start to fetch so many pixels from x, y on. It is only a hint, so they may lie outside the image.
// The processor cannot foresee a jump from row to row, and waiting for memory after each was most of the time of a comparison.
func (m *Image) Prefetch(x, y, count int) { prefetch(m.Pix, m.Offset(x, y), count) }

// Crop returns the part r of m, sharing its pixels, with its corner moved to the origin.
func (m *Image) Crop(r image.Rectangle) Image {
	return Image{m.Pix[m.Offset(r.Min.X, r.Min.Y):], m.Stride, r.Sub(r.Min)}
}

// Copy paints r with the pixels of src that start at from.
func (m *Image) Copy(r image.Rectangle, src *Image, from image.Point) {
	i, j, w := m.Offset(r.Min.X, r.Min.Y), src.Offset(from.X, from.Y), r.Dx()
	for range r.Dy() {
		copy(m.Pix[i:i+w], src.Pix[j:j+w])
		i, j = i+m.Stride, j+src.Stride
	}
}

// Flat reports whether r is all one colour.
func (m *Image) Flat(r image.Rectangle) bool {
	first := m.Row(r.Min.Y, r.Min.X, r.Max.X)
	if !Same(first[1:], first[:len(first)-1]) {
		return false
	}
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		if !Same(first, m.Row(y, r.Min.X, r.Max.X)) {
			return false
		}
	}
	return true
}
