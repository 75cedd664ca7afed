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
	grid := frame.NewGrid(image.Pt(201, 130))
	parts, same := tiles(grid), make([]bool, grid.Len())
	for _, point := range []image.Point{{0, 0}, {200, 0}, {0, 129}, {200, 129}, {64, 63}} {
		screen, fresh := speckled(grid.Bounds, 1), speckled(grid.Bounds, 1)
		fresh.Pix[fresh.Offset(point.X, point.Y)]++
		if got := diff.Bounds(&screen, &fresh, grid.Bounds, image.Point{}); got != (image.Rectangle{point, point.Add(image.Pt(1, 1))}) {
			t.Errorf("the change at %v is bounded by %v", point, got)
		}
		diff.Match(&screen, &fresh, parts, image.Point{}, same)
		if i := grid.At(point); slices.Index(same, false) != i || slices.Contains(same[i+1:], false) {
			t.Errorf("after a change at %v these tiles match: %v", point, same)
		}
	}
}

func tiles(grid frame.Grid) (parts []image.Rectangle) {
	for t := range grid.Len() {
		parts = append(parts, grid.Rect(t))
	}
	return parts
}

func moved(size, shift image.Point) (now, before frame.Image, parts []image.Rectangle) {
	bounds := image.Rectangle{Max: size}
	world := speckled(bounds.Inset(-400), 2)
	return world.Crop(bounds.Add(shift)), world.Crop(bounds), tiles(frame.NewGrid(size))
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

func BenchmarkMatch(b *testing.B) {
	grid := frame.NewGrid(image.Pt(1920, 1080))
	now, before, parts, same := speckled(grid.Bounds, 1), speckled(grid.Bounds, 1), tiles(grid), make([]bool, grid.Len())
	b.SetBytes(int64(len(now.Pix) * 4))
	for b.Loop() {
		diff.Match(&now, &before, parts, image.Point{}, same)
	}
}

func BenchmarkFind(b *testing.B) {
	var finder diff.Finder
	now, before, parts := moved(image.Pt(1920, 1080), image.Pt(11, 7))
	for b.Loop() {
		finder.Find(&now, &before, parts)
	}
}
