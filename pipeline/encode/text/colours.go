package text

import "math/bits"

const (
	neighbourBits = 16
	greenBits     = 12
	smoothStep    = 8 // neighbours this close in green are taken for a gradient, not for a letter's edge
	smoothContext = 16
)

// colour is 0x00BBGGRR, the order of the viewer's canvas.
func colour(pixel uint32) uint32 { return bits.ReverseBytes32(pixel << 8) }

// palette codes the pixels of columns never seen before, from their neighbours.
type palette struct {
	byNeighbours [1 << neighbourBits]uint32
	// Text of one colour on one paper mostly has one colour for each level of green.
	byGreen [1 << greenBits]uint32

	same      [4 * 8]odds
	knownTint [4]odds
	wasKnown  uint32
	channels  [3][smoothContext + 1][256]odds
}

// code writes the colour c. Paper is the colour above the column; first says that c is its top pixel.
func (p *palette) code(rc *rangeCoder, c, above, left, corner, paper uint32, first bool) {
	learned := &p.byNeighbours[(above*hashFactor+left*0x85ebca6b+corner*0xc2b2ae35)>>(32-neighbourBits)]
	guess := *learned
	*learned = c
	shape := b2u(left == corner) | b2u(above == corner)<<1 | b2u(first)<<2
	if rc.bit(&p.same[shape], c == guess) ||
		above != guess && rc.bit(&p.same[8+shape], c == above) ||
		left != guess && left != above && rc.bit(&p.same[16+shape], c == left) ||
		paper != guess && paper != above && paper != left && rc.bit(&p.same[24+shape], c == paper) {
		return
	}

	green := func(c uint32) uint32 { return c >> 8 & 255 }
	smooth := green(above)-green(left)+smoothStep < 2*smoothStep && above != paper && left != paper
	if smooth {
		rc.tree(p.channels[0][smoothContext][:], (green(c)-green(above))&255)
	} else {
		rc.tree(p.channels[0][green(above)>>6<<2|green(left)>>6][:], green(c))
	}
	tint := &p.byGreen[(green(c)+paper*hashFactor>>20)&(1<<greenBits-1)]
	known := rc.bit(&p.knownTint[p.wasKnown&3], c == *tint)
	*tint, p.wasKnown = c, p.wasKnown<<1|b2u(known)
	switch step := green(c) - green(above); {
	case known:
	case smooth:
		rc.tree(p.channels[1][smoothContext][:], (c-above-step)&255)
		rc.tree(p.channels[2][smoothContext][:], (c>>16-above>>16-step)&255)
	default:
		// With subpixel anti-aliasing red lies between the left pixel's blue and this green, and blue continues the slope.
		rc.tree(p.channels[1][green(c)>>6<<2|left>>22][:], c&255)
		rc.tree(p.channels[2][green(c)>>6<<2|c&255>>6][:], c>>16)
	}
}
