package capture

import (
	"errors"
	"image"
	"image/color"
	"testing"
	"testing/synctest"
	"time"

	"porthole/pipeline/frame"
)

// card hands out duplications of a studio's monitors, with frames as its panels are turned.
type card struct {
	*studio
	t       *testing.T
	turns   int
	refusal error
	outputs []*fakeOutput
}

type fakeOutput struct {
	card   *card
	area   image.Rectangle
	frames chan outputFrame // closed when access is lost
	held   bool
	closed bool
}

func (c *card) duplicate() (outputs []output, err error) {
	if c.refusal != nil {
		return nil, c.refusal
	}
	for _, o := range c.outputs {
		if !o.closed {
			c.t.Error("an output was duplicated twice")
		}
	}
	c.outputs = nil
	for _, area := range c.areas {
		o := &fakeOutput{card: c, area: area, frames: make(chan outputFrame, 1)}
		c.outputs, outputs = append(c.outputs, o), append(outputs, o)
	}
	return outputs, nil
}

// inFrame undoes the quarter turns one at a time: turning anticlockwise takes the right edge to the top.
func (o *fakeOutput) inFrame(r image.Rectangle) image.Rectangle {
	r, size := r.Intersect(o.area).Sub(o.area.Min), o.area.Size()
	for range o.card.turns {
		r, size = image.Rect(r.Min.Y, size.X-r.Max.X, r.Max.Y, size.X-r.Min.X), image.Pt(size.Y, size.X)
	}
	return r
}

func (o *fakeOutput) place() (image.Rectangle, int) { return o.area, o.card.turns }
func (o *fakeOutput) close()                        { o.closed = true }

func (o *fakeOutput) next() (next outputFrame, err error) {
	o.held = false
	select {
	case next, o.held = <-o.frames:
		if !o.held {
			err = errors.New("access lost")
		}
	case <-time.After(250 * time.Millisecond):
	}
	return next, err
}

func (o *fakeOutput) read(_ []image.Rectangle, use func(frame.Image)) error {
	if !o.held || o.closed {
		o.card.t.Error("a frame was read after it was given back")
	}
	pixels := frame.New(o.inFrame(o.area))
	for i := range frame.Area(o.area) {
		at := o.area.Min.Add(image.Pt(i%o.area.Dx(), i/o.area.Dx()))
		c, to := o.card.desktop.RGBAAt(at.X, at.Y), o.inFrame(image.Rectangle{at, at.Add(image.Pt(1, 1))}).Min
		pixels.Pix[pixels.Offset(to.X, to.Y)] = uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B)
	}
	use(pixels)
	return nil
}

// present draws a patch with no symmetry, across both monitors.
func (c *card) present(rgb uint32) {
	patch := image.Rect(-30, 10, 70, 50)
	c.paint(patch, rgb)
	c.paint(image.Rect(-20, 10, 5, 13), ^rgb)
	for _, o := range c.outputs {
		o.frames <- outputFrame{changed: []image.Rectangle{o.inFrame(patch)}}
	}
}

func startCard(t *testing.T, turns int) (*card, *onlooker) {
	c := &card{studio: newStudio(mainMonitor, leftMonitor), t: t, turns: turns}
	o := watch(t, newDuplicator(c.studio, c.duplicate))
	o.follow(time.Second)
	o.expect(c.studio)
	return c, o
}

// expectDuplicated checks that a change arrives with no shot, and that stillness costs no Grab.
func (c *card) expectDuplicated(o *onlooker, rgb uint32) {
	c.t.Helper()
	c.shot = 0
	c.present(rgb)
	o.follow(time.Millisecond)
	o.expect(c.studio)
	o.grabs = 0
	if o.follow(time.Minute); o.grabs > 0 || c.shot > 0 {
		c.t.Errorf("%d grabs of a still screen, and %d pixels shot", o.grabs, c.shot)
	}
}

func TestDuplicatedFramesLandInPlaceAtEveryRotation(t *testing.T) {
	for turns := range 4 {
		synctest.Test(t, func(t *testing.T) {
			c, o := startCard(t, turns)
			c.expectDuplicated(o, 0xaa5500)
			c.expectDuplicated(o, 0x0055aa)
		})
	}
}

func TestLostAccessIsBridgedByShotsUntilDuplicationReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, o := startCard(t, 0)
		c.refusal = errors.New("the mode is changing")
		c.areas = []image.Rectangle{image.Rect(0, 0, 200, 100)}
		close(c.outputs[1].frames)
		for rgb := range uint32(3) {
			c.paint(mainMonitor, rgb)
			o.follow(2 * time.Second)
			o.expect(c.studio)
		}
		c.refusal = nil
		o.follow(lastRetry)
		c.expectDuplicated(o, 0x123456)
	})
}

func TestTheLockScreenIsNamedWhenItTakesAccessAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, o := startCard(t, 0)
		c.locked = errors.New("locked")
		close(c.outputs[0].frames)
		<-o.source.Changed()
		if _, err := o.source.Grab(); !errors.Is(err, c.locked) || !c.outputs[1].closed {
			t.Errorf("got %v, with the other output closed: %v", err, c.outputs[1].closed)
		}
	})
}

func TestANewPointerShapeNeedsNoGrab(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, o := startCard(t, 0)
		<-o.source.CursorChanged()
		pixels := frame.Image{Pix: []uint32{0x80ff0000}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
		c.outputs[0].frames <- outputFrame{shape: alphaCursor(pixels, image.Point{})}
		<-o.source.CursorChanged()
		if cursor, _ := o.source.Cursor(); cursor.Image.NRGBAAt(0, 0) != (color.NRGBA{0xff, 0, 0, 0x80}) || len(o.source.Changed()) > 0 {
			t.Errorf("got %v", cursor.Image.Pix)
		}
	})
}

func TestAnInvertingPointerShowsOnAnyBackground(t *testing.T) {
	// From the left: black, white, clear, clear, inverting.
	cursor := monochromeCursor([]byte{0b00111000, 0, 0b01001000, 0}, 2, image.Pt(5, 1), image.Point{})
	black, white := color.NRGBA{A: 0xff}, color.NRGBA{0xff, 0xff, 0xff, 0xff}
	for x, want := range []color.NRGBA{black, white, {}, white, black} {
		if got := cursor.Image.NRGBAAt(x, 0); got != want {
			t.Errorf("pixel %d is %v, want %v", x, got, want)
		}
	}
}
