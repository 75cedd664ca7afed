package e2e

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"porthole/build/rig"
)

var soakTime = flag.Duration("soak", 0, "how long the soak lasts; by default, two short rounds")

// soak is one unbroken session. Every round shows content that the viewer has not seen, so that its caches fill and turn over.
type soak struct {
	*computer
	visitor *visitor
	wire    *rig.Proxy
	host    *rig.Speakers
	frames  int // of each moving scene
	round   int
}

func TestSoakLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := &soak{computer: newComputer(t, 1280, 720), host: rig.StartSpeakers(t), frames: 10}
	if *soakTime > 0 {
		s.frames = 90
	}
	s.home.Env = append(s.home.Env, s.host.Env())
	s.serve("--control", "--unattended")
	s.wire = rig.StartProxy(t, s.address())
	s.visitor = &visitor{Browser: rig.StartHeadedBrowser(t, 1400, 900, rig.StartSpeakers(t).Env()), t: t}
	s.visitor.Open(s.wire.Via(s.link))
	s.visitor.waitPage("input", "live")
	s.visitor.hidePanels()
	s.visitor.toggleSound()

	start := time.Now()
	playUntil := func(share float64) vitals {
		for first := true; first || time.Since(start).Seconds() < share*soakTime.Seconds(); first = false {
			s.playRound()
		}
		now := s.vitals()
		t.Logf("%v, round %d: %v", time.Since(start).Round(time.Second), s.round, now)
		return now
	}
	warm := playUntil(0.2)
	for share := 0.4; share < 0.9 && *soakTime > 0; share += 0.2 {
		playUntil(share)
	}
	playUntil(1)
	rig.EventuallyNil(t, func() error { return s.vitals().above(warm, *soakTime >= 10*time.Minute) })
	status, err := s.api().Status(t.Context())
	rig.Check(t, "reading the status", err)
	t.Logf("%d frames, %d MB of picture", status.Frames, status.Bytes/1e6)
	if log := s.agent.Stderr(); status.Errors > 0 || strings.Count(log, "viewer=1 ") != strings.Count(log, "viewer=") || strings.Contains(log, " left") {
		t.Errorf("%d frames failed (%s), or the session broke", status.Errors, status.LastError)
	}
}

func (s *soak) vitals() vitals {
	heap := float64(s.visitor.Heap()) / 1e6
	return append(s.computer.vitals(), vital{"viewer's heap MB", heap, heap / 10})
}

func (s *soak) playRound() {
	s.round++
	size := s.Pixels().Size
	page := markedPage(image.Pt(size.X, size.Y+s.frames*20), uint64(s.round))
	s.animate(func(n int) { s.Paint(image.Point{}, page.Sub(image.Rectangle{Max: size}.Add(image.Pt(0, n*20)))) })

	// Marks in ever new colours fill the text coder's dictionary every few rounds.
	inks := rand.New(rand.NewPCG(uint64(s.round), 3))
	s.animate(func(n int) {
		line := rig.NewPicture(image.Pt(size.X, 20))
		line.Fill(line.Bounds(), color.White)
		for x := 0; x < size.X; x += 4 {
			line.Fill(image.Rect(x, inks.IntN(6), x+2, 14), color.RGBA{byte(inks.IntN(128)), byte(inks.IntN(128)), byte(inks.IntN(128)), 255})
		}
		s.Paint(image.Pt(0, n*20%size.Y), line)
	})

	window := page.Sub(image.Rect(0, 0, 500, 300))
	s.repaint()
	ground := s.Screenshot()
	s.animate(func(n int) {
		frame := rig.PictureOf(ground)
		frame.Blit(window.Bounds().Add(image.Pt(n*7, n*3)), window, image.Point{})
		s.Paint(image.Point{}, frame)
	})

	// A link too slow for JPEG calls for the video codec.
	tone := s.host.Play(rig.Tone(440, 1000, 4))
	for _, shape := range []rig.Shape{{BitsPerSecond: 2e6, RoundTrip: 20 * time.Millisecond}, {}} {
		s.wire.SetShape(shape)
		photo := photograph(image.Pt(640+2*s.frames, 360+s.frames), uint64(s.round)+uint64(shape.BitsPerSecond))
		s.animate(func(n int) {
			photo.Fill(image.Rect(0, 0, 40, 40).Add(image.Pt(n*5, 150)), color.Gray{Y: byte(n)})
			s.Paint(image.Pt(300, 200), photo.Sub(image.Rect(0, 0, 640, 360).Add(image.Pt(2*n, n))))
		})
	}
	tone.Stop()

	s.visitor.controls(s.computer, image.Pt(100, 600))
	s.animate(func(n int) {
		s.visitor.point(image.Pt(100+n, 600))
		s.visitor.Display.Tap(rig.KeyA)
		s.Paint(image.Pt(n*9, 40), page.Sub(image.Rect(0, 0, 9, 20).Add(image.Pt(n*9, 0))))
	})
	s.exchange()
	s.visitor.follows(s.computer)
	s.waitAllReleased()
}

// animate draws frames at 30 a second, and waits for the last one to be exact at the viewer.
func (s *soak) animate(draw func(n int)) {
	start := time.Now()
	for n := range s.frames {
		time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / 30)))
		draw(n)
	}
	s.wire.SetShape(rig.Shape{})
	rig.EventuallyNil(s.t, func() error { return s.visitor.differs(s.computer) })
}

// exchange passes a copy to the viewer, and a file to the host.
func (s *soak) exchange() {
	text := strings.Repeat(fmt.Sprintln("round", s.round), 5000)
	s.Copy(textTarget, text)
	rig.Eventually(s.t, "the copy", func() bool {
		s.visitor.Display.Tap(rig.KeyA) // A browser writes the clipboard only soon after a key or a click.
		return s.visitor.Display.Paste(textTarget) == text
	})

	source := rig.TempDir(s.t)
	drop(s.visitor.Browser, makeFile(s.t, filepath.Join(source, "file"), 2<<20+int64(s.round)))
	waitContents(s.t, s.inbox(), contents(source))
	for _, folder := range []string{source, s.inbox()} {
		rig.Check(s.t, "tidying up", os.Remove(filepath.Join(folder, "file")))
	}
}

// photograph has what a camera's pictures have: smooth shapes, and a little grain.
func photograph(size image.Point, seed uint64) rig.Picture {
	random, p := rand.New(rand.NewPCG(seed, 2)), rig.NewPicture(size)
	scale := 15 + 20*random.Float64()
	for y := range size.Y {
		for x := range size.X {
			shade := math.Sin(float64(x)/scale + 2*math.Sin(float64(y)/scale))
			for channel := range 3 {
				p.Pix[y*p.Stride+4*x+channel] = byte(120 + shade*float64(50+25*channel) + 10*random.Float64())
			}
		}
	}
	return p
}
