package capture

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"porthole/pipeline/frame"
)

// studio is a camera on a desktop that a test paints.
type studio struct {
	mu      sync.Mutex
	areas   []image.Rectangle
	desktop *image.RGBA
	locked  error
	input   uint64
	shot    int // pixels
}

func newStudio(areas ...image.Rectangle) *studio {
	s := &studio{areas: areas, desktop: image.NewRGBA(image.Rect(-1000, -1000, 1000, 1000))}
	s.paint(s.desktop.Rect, 0x102030)
	return s
}

func (s *studio) paint(r image.Rectangle, rgb uint32) {
	draw.Draw(s.desktop, r, image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}), image.Point{}, draw.Src)
}

func (s *studio) displays() ([]image.Rectangle, error) { return s.areas, s.locked }
func (s *studio) Cursor() (*Cursor, error)             { return nil, nil }
func (s *studio) Pointer() (image.Point, error)        { return image.Point{}, nil }

func (s *studio) shoot(r image.Rectangle) (*image.RGBA, error) {
	s.shot += frame.Area(r)
	shot := image.NewRGBA(r.Sub(r.Min))
	draw.Draw(shot, shot.Rect, s.desktop, r.Min, draw.Src)
	return shot, nil
}

func (s *studio) glance() (input, shape uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.input, 0
}

// onlooker reads a Source as the pipeline does, and knows only the pixels that were named as damaged.
type onlooker struct {
	t      *testing.T
	source Source
	seen   frame.Image
	grabs  int
}

func watch(t *testing.T, source Source) *onlooker {
	t.Cleanup(source.Close)
	return &onlooker{t: t, source: source}
}

func (o *onlooker) follow(period time.Duration) {
	o.t.Helper()
	for end := time.After(period); ; {
		select {
		case <-o.source.Changed():
		case <-end:
			return
		}
		update, err := o.source.Grab()
		if err != nil {
			o.t.Fatal(err)
		}
		if o.grabs++; o.seen.Rect != update.Screen.Rect {
			o.seen = frame.New(update.Screen.Rect)
		}
		for _, r := range update.Damage {
			o.seen.Copy(r, &update.Screen, r.Min)
		}
	}
}

func (o *onlooker) expect(s *studio) {
	o.t.Helper()
	for _, area := range s.areas {
		for i := range frame.Area(area) {
			x, y := area.Min.X+i%area.Dx(), area.Min.Y+i/area.Dx()
			c := s.desktop.RGBAAt(x, y)
			if got, want := o.seen.Pix[o.seen.Offset(x, y)]&0xffffff, uint32(c.R)<<16|uint32(c.G)<<8|uint32(c.B); got != want {
				o.t.Fatalf("the pixel at %d,%d is %06x, want %06x", x, y, got, want)
			}
		}
	}
}

var mainMonitor, leftMonitor = image.Rect(0, 0, 400, 300), image.Rect(-120, -30, 0, 170)

func TestPollingFindsEveryChangeAndEveryNewMonitor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStudio(mainMonitor)
		o := watch(t, newPoller(s))
		for i, r := range []image.Rectangle{image.Rect(399, 299, 400, 300), image.Rect(5, 5, 50, 9), image.Rect(-50, -20, 60, 40)} {
			s.paint(r, 0xff8000+uint32(i))
			o.follow(maxRest + glanceTime)
			o.expect(s)
			s.areas = []image.Rectangle{mainMonitor, leftMonitor}
		}
	})
}

func TestAStillScreenIsShotOnceASecondUntilInputComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStudio(mainMonitor)
		o := watch(t, newPoller(s))
		o.follow(10 * time.Second)
		o.grabs = 0
		if o.follow(time.Minute); o.grabs > 61 {
			t.Errorf("%d shots in a minute", o.grabs)
		}
		s.paint(image.Rect(1, 2, 3, 4), 0xffffff)
		s.mu.Lock()
		s.input++
		s.mu.Unlock()
		o.follow(glanceTime + time.Millisecond)
		o.expect(s)
	})
}

func TestABlinkingCaretIsFollowedWithoutWholeShots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStudio(image.Rect(0, 0, 900, 600))
		o := watch(t, newPoller(s))
		for blink := range uint32(40) {
			if blink == 20 {
				s.shot = 0
			}
			s.paint(image.Rect(100, 100, 101, 116), blink%2*0xffffff)
			o.follow(100 * time.Millisecond)
			if got := o.seen.Pix[o.seen.Offset(100, 100)] & 1; blink > 5 && got != blink%2 {
				t.Fatalf("blink %d is late", blink)
			}
			o.follow(400 * time.Millisecond)
		}
		if wholes := s.shot / frame.Area(s.areas[0]); wholes > 15 {
			t.Errorf("ten seconds cost as much as %d whole shots", wholes)
		}
	})
}

func TestALockedDesktopIsReportedByPolling(t *testing.T) {
	s := newStudio(mainMonitor)
	s.locked = errors.New("locked")
	p := newPoller(s)
	defer p.Close()
	if _, err := p.Grab(); !errors.Is(err, s.locked) {
		t.Errorf("got %v", err)
	}
}
