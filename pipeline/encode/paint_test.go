package encode

import (
	"image"
	"math"
	"math/rand/v2"

	"porthole/pipeline/frame"
)

// painter draws the kinds of things that desktops show, from a seed.
type painter struct {
	*rand.Rand
	font [][]uint8 // per letter: coverage, three subpixels to a pixel
}

const letterWidth, letterHeight = 8, 13

func newPainter(seed uint64) *painter {
	p := &painter{Rand: rand.New(rand.NewPCG(seed, 1))}
	p.newFont(40)
	return p
}

func (p *painter) newFont(letters int) {
	p.font = make([][]uint8, letters)
	for i := range p.font {
		p.font[i] = make([]uint8, 3*letterWidth*letterHeight)
		for range 3 {
			x, y, dx := 3+p.Float64()*15, p.IntN(6), p.Float64()*2-1
			for ; y < letterHeight-p.IntN(2) && x > 2 && x < 3*letterWidth-3; x, y = x+dx, y+1 {
				for k := -2; k <= 2; k++ {
					p.font[i][y*3*letterWidth+int(x)+k] = uint8(255 * math.Exp(-math.Pow(float64(int(x)+k)-x, 2)/4))
				}
			}
		}
	}
}

func shade(m *frame.Image, r image.Rectangle, colour func(x, y int) uint32) {
	r = r.Intersect(m.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for i, row := 0, m.Row(y, r.Min.X, r.Max.X); i < len(row); i++ {
			row[i] = colour(r.Min.X+i, y)
		}
	}
}

func flat(colour uint32) func(x, y int) uint32 { return func(int, int) uint32 { return colour } }

func gradient(x, y int) uint32 {
	return uint32(200+(x+y)/24%40)<<16 | uint32(180+(x+2*y+x&1)/8%60)<<8 | 230
}

// photograph is smooth, with a grain; t animates it.
func photograph(t float64) func(x, y int) uint32 {
	return func(x, y int) (c uint32) {
		grain := float64(uint32(x*7919+y*104729+int(t*100)) * 2654435761 >> 29)
		for i := range 3 {
			c = c<<8 | uint32(120+100*math.Sin(float64(x)/(31+9*float64(i))+t)*math.Cos(float64(y)/23-t*float64(i))+grain)
		}
		return c
	}
}

// write fills r with lines of words, over what is there.
func (p *painter) write(m *frame.Image, r image.Rectangle, ink uint32, leading int, subpixel bool) {
	r = r.Intersect(m.Rect)
	for y := r.Min.Y + p.IntN(leading); y < r.Max.Y; y += leading {
		for x, end := r.Min.X+2, r.Max.X-p.IntN(r.Dx()/2+1); x < end; x += letterWidth {
			if p.IntN(6) == 0 {
				continue
			}
			letter := p.font[p.IntN(len(p.font))]
			shade(m, image.Rect(x, y, x+letterWidth, y+letterHeight).Intersect(r), func(px, py int) (c uint32) {
				for i := range 3 {
					cover := uint32(letter[((py-y)*letterWidth+px-x)*3+1+(i-1)*count(subpixel)])
					shift := 16 - 8*i
					c |= (m.Pix[m.Offset(px, py)]>>shift&255*(255-cover) + ink>>shift&255*cover) / 255 << shift
				}
				return c
			})
		}
	}
}

// page returns text on plain paper.
func (p *painter) page(r image.Rectangle) frame.Image {
	m := frame.New(r)
	shade(&m, r, flat(0xffffff))
	p.write(&m, r, 0x202224, 20, true)
	return m
}

// anything paints r with content of a random kind.
func (p *painter) anything(m *frame.Image, r image.Rectangle) {
	switch paper := p.Uint32(); p.IntN(8) {
	case 0:
		shade(m, r, flat(paper))
	case 1:
		shade(m, r, photograph(p.Float64()*9))
	case 2:
		shade(m, r, gradient)
		p.write(m, r, 0x101040, 18, false)
	case 3: // a table
		shade(m, r, func(x, y int) uint32 { return 0xffffff - 0x303030*uint32(count(x%70 == 0 || y%21 == 0)) })
		p.write(m, r, 0xcc2222, 21, true)
	case 4: // two panes whose lines do not meet
		shade(m, r, flat(0x1e1e2e))
		middle := (r.Min.X + r.Max.X) / 2
		p.write(m, image.Rect(r.Min.X, r.Min.Y, middle-8, r.Max.Y), 0xcdd6f4, 17, true)
		p.write(m, image.Rect(middle+8, r.Min.Y, r.Max.X, r.Max.Y), 0xa6e3a1, 22, false)
	case 5: // lines that touch, with rubbish in the unused byte
		shade(m, r, func(x, _ int) uint32 { return uint32(x/50) << 24 })
		p.write(m, r, 0xff0000, 12, false)
	default:
		shade(m, r, flat(0xffffff))
		p.write(m, r, 0x202224, 20, true)
	}
}

// somewhere returns a rectangle inside bounds, often a large one.
func (p *painter) somewhere(bounds image.Rectangle) image.Rectangle {
	size := image.Pt(1+p.IntN(bounds.Dx()), 1+p.IntN(bounds.Dy()))
	if p.IntN(2) == 0 {
		size = size.Add(bounds.Size().Mul(2)).Div(3)
	}
	corner := bounds.Min.Add(image.Pt(p.IntN(bounds.Dx()-size.X+1), p.IntN(bounds.Dy()-size.Y+1)))
	return image.Rectangle{corner, corner.Add(size)}
}

func clone(m *frame.Image) frame.Image {
	c := frame.New(m.Rect)
	c.Copy(m.Rect, m, m.Rect.Min)
	return c
}
