package text

import (
	"image"
	"slices"

	"porthole/pipeline/frame"
)

const (
	maxBand = 64
	// A taller band is likely to be lines that stand side by side at different heights.
	usualLine = 24
	maxDepth  = 10
	// Wider than the space between words.
	minGutter = 12
	// Where lines touch, a cut is sought between these heights.
	minCut, maxCut = 8, 40
)

// Lines extends r up and down to the blank rows around the text that its edges cut, where those are near.
func Lines(img *frame.Image, r image.Rectangle) image.Rectangle {
	repeats := func(y int) bool { return frame.Same(img.Row(y, r.Min.X, r.Max.X), img.Row(y-1, r.Min.X, r.Max.X)) }
	for y := r.Min.Y; y > max(r.Min.Y-maxCut, img.Rect.Min.Y); y-- {
		if repeats(y) && img.Flat(image.Rect(r.Min.X, y, r.Max.X, y+1)) {
			r.Min.Y = y
			break
		}
	}
	for y := max(r.Max.Y-1, r.Min.Y+1); y < min(r.Max.Y+maxCut, img.Rect.Max.Y); y++ {
		if repeats(y) && img.Flat(image.Rect(r.Min.X, y, r.Max.X, y+1)) {
			r.Max.Y = y + 1
			break
		}
	}
	return r
}

// region codes r as rows that repeat the row above, and bands between them. A band is columns, or two regions side by side.
func (e *Encoder) region(r image.Rectangle, depth int) {
	m := &e.model
	repeats := func(y int) bool { return frame.Same(e.img.Row(y, r.Min.X, r.Max.X), e.above(y, r.Min.X, r.Max.X)) }
	unsplittable := 0 // the end of a stretch already found to have no gutter
	for y := r.Min.Y; y < r.Max.Y; {
		band := image.Rect(r.Min.X, y, r.Max.X, max(y, unsplittable))
		if y >= unsplittable {
			for band.Min.Y < r.Max.Y && repeats(band.Min.Y) {
				band.Min.Y++
			}
			for band.Max.Y = band.Min.Y; band.Max.Y < r.Max.Y && !repeats(band.Max.Y); {
				band.Max.Y++
			}
		}
		e.rc.number(&m.gap, band.Min.Y-y)
		if band.Empty() {
			return
		}
		gutter := 0
		if y >= unsplittable {
			e.measure(band)
			if band.Dy() > usualLine && depth < maxDepth {
				gutter = e.gutter(band)
			}
		}
		if gutter == 0 && (band.Dy() > maxBand || y < unsplittable) {
			unsplittable = band.Max.Y
			band.Max.Y = e.cut(band)
			e.measure(band)
		}
		e.rc.number(&m.height, band.Dy()-1)
		if e.rc.bit(&m.split, gutter > 0) {
			e.rc.number(&m.splitAt, gutter-1)
			e.region(image.Rect(r.Min.X, band.Min.Y, r.Min.X+gutter, band.Max.Y), depth+1)
			e.region(image.Rect(r.Min.X+gutter, band.Min.Y, r.Max.X, band.Max.Y), depth+1)
		} else {
			e.columns(band)
		}
		y = band.Max.Y
	}
}

// measure fills first and last for the band.
func (e *Encoder) measure(band image.Rectangle) {
	w := band.Dx()
	e.first, e.last = slices.Grow(e.first[:0], w)[:w], slices.Grow(e.last[:0], w)[:w]
	clear(e.first)
	clear(e.last)
	// Most of a row repeats the one above, which is quickest to see many pixels at a time.
	const stride = 32
	for y := band.Min.Y; y < band.Max.Y; y++ {
		row, above, n := e.img.Row(y, band.Min.X, band.Max.X), e.above(y, band.Min.X, band.Max.X), uint16(y-band.Min.Y+1)
		for x := 0; x < w; x += stride {
			a := row[x:min(x+stride, w)]
			b, first, last := above[x:][:len(a)], e.first[x:][:len(a)], e.last[x:][:len(a)]
			if frame.Same(a, b) {
				continue
			}
			for i := range a {
				// Written without branches, which letters would defeat.
				changed := -uint16(b2u(a[i] != b[i])) & n
				last[i] = max(last[i], changed)
				first[i] = min(first[i]-1, changed-1) + 1
			}
		}
	}
}

// gutter returns the middle of the widest run of blank columns between two inked ones, or 0 if none is worth a split.
func (e *Encoder) gutter(band image.Rectangle) (middle int) {
	widest, inked := minGutter-1, -1
	if band.Dy() > maxBand {
		widest = 2
	}
	for x, first := range e.first {
		if first == 0 {
			continue
		}
		if width := x - inked - 1; inked >= 0 && width > widest {
			widest, middle = width, x-width/2
		}
		inked = x
	}
	return middle
}

// cut returns where to end a band that is too tall: after its calmest row.
func (e *Encoder) cut(band image.Rectangle) (end int) {
	if band.Dy() <= usualLine {
		return band.Max.Y
	}
	calmest := band.Dx()
	for y := band.Min.Y + minCut; y < min(band.Min.Y+maxCut, band.Max.Y); y++ {
		row, edges := e.img.Row(y, band.Min.X, band.Max.X), 0
		for x := 1; x < len(row); x++ {
			edges += int(b2u(row[x] != row[x-1]))
		}
		// Only a clearly calmer row beats an earlier one, so that a band holds one line and not two.
		if end == 0 || edges < calmest/2 {
			calmest, end = edges, y+1
		}
	}
	return end
}
