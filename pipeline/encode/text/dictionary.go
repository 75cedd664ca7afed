package text

import (
	"slices"

	"porthole/pipeline/frame"
)

// Symbols stand for columns. Those below firstEntry are runs; the others number the dictionary's entries.
const (
	noSymbol   = 0
	maxShort   = 123 // 1 to maxShort: so many blank columns
	longBlank  = 124 // a number of blank columns follows
	restBlank  = 125 // blank to the end of the band
	repeatLeft = 126 // a number of copies of the column to the left follows
	firstEntry = 127
	symbolBits = 18
)

// The model starts afresh at a band that might overflow the dictionary.
const (
	maxEntries = 1<<symbolBits - frame.MaxSide
	maxPixels  = 1 << 21
)

const (
	indexBits  = 18
	hashFactor = 0x9e3779b1
)

// An entry is a column's pixels, from the first that differs from the one above to the last that does.
type entry struct {
	start  uint32
	length uint8
	lift   int8 // its top, measured from the baseline of the band where it was first seen
}

// dictionary holds every column seen so far. Its indexes are lossy: a forgotten column is only sent again.
type dictionary struct {
	entries []entry
	pixels  []uint32
	whole   [1 << indexBits]uint32 // by hash: symbols, two to a bucket
	// partial finds columns cut off by the edge of a window: by the hash of an entry's head or tail, its symbol and the pixels cut from its top.
	partial [1 << indexBits]uint32
}

func (d *dictionary) reset() {
	// All the room at once: it takes no memory until it is written, while growing would leave a trail of copies.
	if d.entries == nil {
		d.entries, d.pixels = make([]entry, 0, 1<<symbolBits), make([]uint32, 0, maxPixels+maxBand*frame.MaxSide)
	}
	d.entries, d.pixels = d.entries[:firstEntry], d.pixels[:0]
	clear(d.whole[:])
	clear(d.partial[:])
}

func (d *dictionary) full() bool { return len(d.entries) > maxEntries || len(d.pixels) > maxPixels }

func (d *dictionary) column(symbol uint32) []uint32 {
	e := d.entries[symbol]
	return d.pixels[e.start:][:e.length]
}

// hash is a polynomial, so that add gets the hashes of all heads and tails in one pass each.
func hash(column []uint32) (h uint32) {
	for _, p := range column {
		h = h*hashFactor + p + 1
	}
	return h
}

func slot(h uint32) uint32 { return (h ^ h>>15) * 0x85ebca6b >> (32 - indexBits) }

func (d *dictionary) find(column []uint32, h uint32) uint32 {
	i := slot(h) &^ 1
	for _, symbol := range d.whole[i : i+2] {
		if symbol != noSymbol && slices.Equal(d.column(symbol), column) {
			return symbol
		}
	}
	return noSymbol
}

// findPart returns an entry that may begin or end with the column of hash h, and how many of its pixels lie above that.
func (d *dictionary) findPart(h uint32) (symbol uint32, above int) {
	found := d.partial[slot(h)]
	return found & (1<<symbolBits - 1), int(found >> symbolBits)
}

func (d *dictionary) add(column []uint32, h uint32, lift int) uint32 {
	symbol := uint32(len(d.entries))
	d.entries = append(d.entries, entry{uint32(len(d.pixels)), uint8(len(column)), int8(lift)})
	d.pixels = append(d.pixels, column...)
	i := slot(h) &^ 1
	d.whole[i], d.whole[i+1] = symbol, d.whole[i]

	// Early entries are the common letters, so they keep their places.
	claim := func(h uint32, above int) {
		if s := &d.partial[slot(h)]; *s == 0 {
			*s = symbol | uint32(above)<<symbolBits
		}
	}
	head, tail, power := uint32(0), uint32(0), uint32(1)
	for i, last := 0, len(column)-1; i < last; i++ {
		head = head*hashFactor + column[i] + 1
		tail += (column[last-i] + 1) * power
		power *= hashFactor
		claim(head, 0)
		claim(tail, last-i)
	}
	return symbol
}
