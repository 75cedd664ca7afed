package encode

import (
	"image"
	"math"
	"time"

	"porthole/pipeline/encode/vp8"
	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
	"porthole/pipeline/workers"
)

const (
	// Photographs that follow one another this quickly, in one place, are a film. On a slow link the updates are that far apart.
	filmGap     = maxTime + 150*time.Millisecond
	minFilmArea = 128 * 128
	frameTime   = time.Second / 30
	// The share of the link that a film may take. The rest keeps queues short.
	filmShare = 0.78
	// Six steps of VP8's quantizer change a frame's size by about a third.
	stepsPerDoubling = 13
	finestQuantizer  = 8
	// Here a key frame is about half as large as the best JPEG.
	keyQuantizer = 26
	// Exact coding that costs more bytes per pixel than this, frame after frame, is coding a cartoon and not text.
	cartoonDensity = 0.12
)

// film follows the part of the screen where photographs keep changing.
type film struct {
	allowed bool // the viewer decodes video
	area    image.Rectangle
	streak  int
	seen    time.Time

	video     *vp8.Encoder
	videoArea image.Rectangle
	quantizer float64

	// The last exact update, to recognise animation that looks like widgets.
	busy       image.Rectangle
	busyBytes  int
	busyStreak int
	busySeen   time.Time
}

func (f *film) playing(now time.Time) bool { return f.streak > 0 && now.Sub(f.seen) < filmGap }

// holds reports whether p lies where a photograph has just been.
func (f *film) holds(p *piece, now time.Time) bool { return now.Sub(f.seen) < filmGap && p.In(f.area) }

// observe notes an update with so many pixels of photograph inside bounds.
func (f *film) observe(grid frame.Grid, bounds image.Rectangle, area int, now time.Time) {
	if area < minFilmArea || area < frame.Area(bounds)/4 {
		return
	}
	bounds = blocks(bounds).Intersect(grid.Bounds)
	if now.Sub(f.seen) < filmGap && frame.Area(bounds.Intersect(f.area)) > frame.Area(bounds)/2 {
		f.area, f.streak = f.area.Union(bounds), f.streak+1
	} else {
		f.area, f.streak = bounds, 0
	}
	f.seen = now
}

// moved ends a film that has turned out to be a still picture in motion.
func (f *film) moved(rects []image.Rectangle) {
	inside := 0
	for _, r := range rects {
		inside += frame.Area(r.Intersect(f.area))
	}
	if inside > frame.Area(f.area)/4 {
		f.streak, f.seen = 0, time.Time{}
	}
}

// wantsVideo reports whether a frame of so many bytes as JPEG should go as video. It is slower to leave video than to enter it.
func (f *film) wantsVideo(now time.Time, size, rate float64) bool {
	if !f.allowed || !f.playing(now) || f.seen != now {
		return false
	}
	quality := fair
	if f.video != nil {
		quality = 0
	}
	return size*qualities[quality].size > rate*frameTime.Seconds()*filmShare
}

// spent notes what the exact coders took for an update's pieces.
func (f *film) spent(bytes int, now time.Time, pieces []piece) {
	if area := areaOf(pieces); area >= minFilmArea {
		if float64(bytes) < cartoonDensity*float64(area) || now.Sub(f.busySeen) > filmGap {
			f.busyStreak = 0
		}
		f.busy, f.busyBytes, f.busyStreak, f.busySeen = boundsOf(pieces), bytes, f.busyStreak+1, now
	}
}

// costly reports whether the busy area is an animation that the link cannot carry exactly.
func (f *film) costly(now time.Time, rate float64) bool {
	// New text is dear for a page or two, until its letters are known.
	return f.busyStreak >= 6 && (now.Sub(f.busySeen) < filmGap || f.playing(now)) && float64(f.busyBytes) > rate*2*frameTime.Seconds()
}

// stop ends the video stream; another would start with a key frame.
func (f *film) stop() {
	if f.video != nil {
		f.video.Close()
		f.video = nil
	}
}

// startVideo is startPhotos for a film. The whole area is coded, but the viewer paints only the pieces, so text in it stays exact.
func (e *Encoder) startVideo(screen *frame.Image, pieces []piece, now time.Time, rate float64) func(*wire.Packet) ([]*wire.Packet, error) {
	f := &e.film
	area := f.area
	area.Max = area.Min.Add(image.Pt(min(area.Dx()&^1, vp8.MaxSide), min(area.Dy()&^1, vp8.MaxSide)))
	target := rate * frameTime.Seconds() * filmShare
	if f.videoArea != area {
		f.stop()
	}
	job := workers.Go(e.pool, func() (frame videoFrame, err error) {
		if f.video == nil {
			if f.video, err = vp8.New(area.Size()); err != nil {
				return frame, err
			}
			// Start where the key frame takes about the time of any other.
			f.videoArea, f.quantizer = area, keyQuantizer+stepsPerDoubling*math.Log2(float64(areaOf(pieces))*e.photos.density/(2*target))
		}
		f.quantizer = min(max(f.quantizer, finestQuantizer), vp8.MaxQuantizer)
		picture := screen.Crop(area)
		frame.data, frame.key, err = f.video.Encode(&picture, int(f.quantizer))
		return frame, err
	})
	return func(p *wire.Packet) ([]*wire.Packet, error) {
		packets := []*wire.Packet{p}
		out, err := job.Wait()
		if err != nil {
			return packets, err
		}
		if !out.key {
			// Half of the step that would hit the target: frames vary by themselves.
			f.quantizer += min(max(stepsPerDoubling/2*math.Log2(float64(len(out.data))/target), -2), 6)
		}
		// An odd last row or column of the screen is outside the video. It goes exactly.
		var inside []piece
		var edges []image.Rectangle
		for _, piece := range pieces {
			part := piece.Intersect(area)
			for edge := range frame.Around(piece.Rectangle, part) {
				edges = append(edges, edge)
			}
			if piece.Rectangle = part; !part.Empty() {
				inside = append(inside, piece)
			}
		}
		p.Begin(wire.Video, e.merged(inside))
		p.Uint(area.Min.X, area.Min.Y)
		p.Flag(out.key)
		p.Bytes(out.data)
		e.paintLossy(screen, inside, now, true)
		if edges = frame.Merge(edges); len(edges) > 0 {
			e.exact.write(p, screen, edges)
			for _, r := range edges {
				e.paint(screen, r)
			}
		}
		return packets, nil
	}
}

type videoFrame struct {
	data []byte
	key  bool
}
