package text

import "math/bits"

// odds is the adaptive chance that a bit is 0, from -32768 (never) through 0 (even) to 32767 (always).
type odds int16

// rangeCoder is a binary arithmetic coder. Its span stays under 2^30, so that the viewer's arithmetic stays in small integers.
type rangeCoder struct {
	out  []byte
	low  uint64
	span uint32
}

func (c *rangeCoder) start(out []byte) { *c = rangeCoder{out: out, span: 1<<30 - 1} }

// bit codes a bit, learns from it, and returns it.
func (c *rangeCoder) bit(o *odds, set bool) bool {
	p := int32(*o)
	bound := c.span >> 12 * uint32((p+32768)>>4|1)
	if set {
		c.low += uint64(bound)
		c.span -= bound
		*o = odds(p + (-32768-p)>>4)
	} else {
		c.span = bound
		*o = odds(p + (32767-p)>>4)
	}
	for c.span < 1<<22 {
		c.shift()
	}
	return set
}

func (c *rangeCoder) shift() {
	if c.low>>32 != 0 {
		for i := len(c.out) - 1; ; i-- {
			if c.out[i]++; c.out[i] != 0 {
				break
			}
		}
	}
	c.out = append(c.out, byte(c.low>>24))
	c.low = c.low & 0xffffff << 8
	c.span <<= 8
}

func (c *rangeCoder) finish() []byte {
	for range 4 {
		c.shift()
	}
	return c.out
}

// tree codes a value below len(o), a power of two, each bit knowing the ones above it.
func (c *rangeCoder) tree(o []odds, value uint32) {
	node := uint32(1)
	for i := bits.Len(uint(len(o))) - 2; i >= 0; i-- {
		b := value >> i & 1
		c.bit(&o[node], b != 0)
		node = node<<1 | b
	}
}

// numberOdds models a number below 32767: the bit length of its successor, then the bits under the highest.
type numberOdds [16 + 1<<15]odds

func (c *rangeCoder) number(o *numberOdds, value int) {
	n := bits.Len(uint(value+1)) - 1
	c.tree(o[:16], uint32(n))
	c.tree(o[16+1<<n:][:1<<n], uint32(value+1-1<<n))
}
