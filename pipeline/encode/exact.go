package encode

import (
	"bytes"
	"image"
	"slices"

	"github.com/klauspost/compress/flate"

	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

// exactCoder codes any pixels without loss: as differences from a prediction, in three planes, deflated.
type exactCoder struct {
	planes  []byte
	out     bytes.Buffer
	deflate *flate.Writer
	density float64 // bytes per pixel of the last shaded text
}

func (c *exactCoder) write(p *wire.Packet, img *frame.Image, rects []image.Rectangle) (density float64) {
	area := 0
	for _, r := range rects {
		area += frame.Area(r)
	}
	c.planes = slices.Grow(c.planes[:0], 3*area)[:3*area]
	at := 0
	for _, r := range rects {
		var above []uint32
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := img.Row(y, r.Min.X, r.Max.X)
			residuals(c.planes[at:], c.planes[area+at:], c.planes[2*area+at:], row, above)
			above, at = row, at+len(row)
		}
	}
	if c.deflate == nil {
		c.deflate, _ = flate.NewWriter(nil, flate.BestSpeed) // fails only for a level that does not exist
	}
	c.out.Reset()
	c.deflate.Reset(&c.out)
	// A bytes.Buffer accepts every write.
	_, _ = c.deflate.Write(c.planes)
	_ = c.deflate.Close()
	p.Begin(wire.Pixels, rects)
	p.Bytes(c.out.Bytes())
	return float64(c.out.Len()) / float64(area)
}

// residuals predicts each channel as the median of left, above, and left plus above minus the corner between them.
// Red and blue go relative to green's residual. The first row has only left, the first column only above.
func residuals(green, red, blue []byte, row, above []uint32) {
	green, red, blue = green[:len(row)], red[:len(row)], blue[:len(row)]
	var left, corner uint32
	for x, c := range row {
		var up uint32
		if x < len(above) {
			up = above[x]
		}
		miss := func(shift uint) byte {
			l, u := int32(left>>shift&255), int32(up>>shift&255)
			return byte(c>>shift) - byte(max(min(l, u), min(max(l, u), l+u-int32(corner>>shift&255))))
		}
		g := miss(8)
		green[x], red[x], blue[x] = g, miss(16)-g, miss(0)-g
		left, corner = c, up
	}
}

// writeShaded codes text whose ground is not flat.
func (e *Encoder) writeShaded(p *wire.Packet, screen *frame.Image, pieces []piece) {
	if len(pieces) == 0 {
		e.exact.density *= 0.9 // so that one dear page does not condemn the next
		return
	}
	rects := e.merged(pieces)
	e.exact.density = e.exact.write(p, screen, rects)
	for _, r := range rects {
		e.paint(screen, r)
	}
}
