package diff_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"porthole/pipeline/diff"
	"porthole/pipeline/frame"
)

// speckled has marks on a twentieth of a blank ground.
func speckled(r image.Rectangle, seed uint64) frame.Image {
	m, random := frame.New(r), rand.New(rand.NewPCG(seed, 0))
	for range len(m.Pix) / 20 {
		m.Pix[random.IntN(len(m.Pix))] = random.Uint32()
	}
	return m
}

func TestOneStepInOnePixelIsFoundInEveryCorner(t *testing.T) {
	bounds := image.Rect(-100, -30, 101, 100)
	for point, want := range map[image.Point]image.Rectangle{
		{-100, -30}: image.Rect(-100, -30, -36, 34),
		{100, -30}:  image.Rect(92, -30, 101, 34),
		{-100, 99}:  image.Rect(-100, 98, -36, 100),
		{100, 99}:   image.Rect(92, 98, 101, 100),
	} {
		screen, fresh := speckled(bounds, 1), speckled(bounds, 1)
		fresh.Pix[fresh.Offset(point.X, point.Y)]++
		if got := diff.Bounds(&screen, &fresh, bounds, image.Point{}); got != (image.Rectangle{point, point.Add(image.Pt(1, 1))}) {
			t.Errorf("the change at %v is bounded by %v", point, got)
		}
		if got := diff.Absorb(&screen, &fresh, nil); !slices.Equal(got, []image.Rectangle{want}) {
			t.Errorf("the change at %v dirtied %v", point, got)
		}
		if again := diff.Absorb(&screen, &fresh, nil); again != nil {
			t.Errorf("an unchanged screen dirtied %v", again)
		}
	}
}

func moved(size, shift image.Point) (now, before frame.Image, parts []image.Rectangle) {
	bounds := image.Rectangle{Max: size}
	world := speckled(bounds.Inset(-400), 2)
	for _, part := range frame.NewGrid(size).Pieces(bounds) {
		parts = append(parts, part)
	}
	return world.Crop(bounds.Add(shift)), world.Crop(bounds), parts
}

func TestMotionIsFoundInAnyDirection(t *testing.T) {
	var finder diff.Finder
	for _, shift := range []image.Point{{0, 1}, {0, -300}, {17, 0}, {-1, 0}, {11, 7}, {-260, 133}} {
		now, before, parts := moved(image.Pt(900, 700), shift)
		if got, ok := finder.Find(&now, &before, parts); !ok || got != shift {
			t.Errorf("a shift of %v was found as %v, %v", shift, got, ok)
		}
	}
	now, _, parts := moved(image.Pt(900, 700), image.Point{})
	other := speckled(now.Rect, 3)
	if got, ok := finder.Find(&now, &other, parts); ok {
		t.Errorf("unrelated pictures are said to be %v apart", got)
	}
}

func BenchmarkAbsorb(b *testing.B) {
	bounds := image.Rect(0, 0, 1920, 1080)
	screen, frames := frame.New(bounds), []frame.Image{speckled(bounds, 1), speckled(bounds, 2)}
	var changed []image.Rectangle
	b.SetBytes(int64(frame.Area(bounds) * 4))
	for i := 0; b.Loop(); i++ {
		changed = diff.Absorb(&screen, &frames[i%2], changed[:0])
	}
}

func BenchmarkFind(b *testing.B) {
	var finder diff.Finder
	now, before, parts := moved(image.Pt(1920, 1080), image.Pt(11, 7))
	for b.Loop() {
		finder.Find(&now, &before, parts)
	}
}
