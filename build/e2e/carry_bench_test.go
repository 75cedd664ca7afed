package e2e

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"porthole/build/rig"
)

var privateMemory = regexp.MustCompile(`Rss(?:Anon|Shmem):\s+(\d+)`)

// memoryOf is the resident memory, in MB and without files' pages, of a process and all that it has started.
func memoryOf(pid string) (total float64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	for _, match := range privateMemory.FindAllSubmatch(status, -1) {
		kiB, _ := strconv.ParseFloat(string(match[1]), 64)
		total += kiB * 1024 / 1e6
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += memoryOf(child)
		}
	}
	return total
}

// timeFile measures from begin until a file of the size is at path, and how far the memory of both ends grows meanwhile.
func timeFile(b *testing.B, c *computer, browser int, path string, size int64, begin func()) {
	pids := []string{strconv.Itoa(c.agent.PID()), strconv.Itoa(browser)}
	before := []float64{memoryOf(pids[0]), memoryOf(pids[1])}
	most := slices.Clone(before)
	for b.Loop() {
		begin()
		for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
			for i, pid := range pids {
				most[i] = max(most[i], memoryOf(pid))
			}
			if info, err := os.Stat(path); err == nil && info.Size() == size {
				break
			} else if time.Since(began) > 2*time.Minute {
				b.Fatal("the file did not arrive")
			}
		}
		b.StopTimer()
		rig.Check(b, "removing the file", os.Remove(path))
		b.StartTimer()
	}
	b.SetBytes(size)
	b.ReportMetric(most[0]-before[0], "MB-more-in-agent")
	b.ReportMetric(most[1]-before[1], "MB-more-in-browser")
}

func BenchmarkLargeFile(b *testing.B) {
	const size = 2e9
	file := makeFile(b, filepath.Join(rig.TempDir(b), "large.bin"), size)
	chromium := func(b *testing.B) (*computer, *visitor, int) {
		c := share(b, "--control", "--unattended")
		v := visit(b, c.link)
		v.waitPage("input", "live")
		return c, v, chromedp.FromContext(v.Ctx).Browser.Process().Pid
	}
	b.Run("up", func(b *testing.B) {
		c, v, pid := chromium(b)
		timeFile(b, c, pid, filepath.Join(c.inbox(), "large.bin"), size, func() { drop(v.Browser, file) })
	})
	b.Run("down", func(b *testing.B) {
		c, v, pid := chromium(b)
		c.command("files", "offer", file)
		timeFile(b, c, pid, filepath.Join(keepDownloads(b, v.Browser), "large.bin"), size, func() { click(v.Browser, "#offers button") })
	})
	b.Run("firefox", func(b *testing.B) {
		c := share(b, "--control", "--unattended")
		c.command("files", "offer", file)
		f := startFirefox(b, c.link)
		f.follows(c, aboveToast)
		timeFile(b, c, f.PID(), filepath.Join(f.downloads, "large.bin"), size, f.saveOffer)
	})
}

var wideLink = rig.Shape{BitsPerSecond: 20e6, RoundTrip: 40 * time.Millisecond}

// typingDelays presses keys for a while. Each is answered by a mark on the host, and timed until the viewer's display shows that.
func (v *visitor) typingDelays(c *computer, period time.Duration) (median, p95 float64) {
	var delays []float64
	mark := v.area().Min.Add(image.Pt(20, 400))
	soon := func(done func() bool) {
		for limit := time.Now().Add(rig.Patience); !done(); time.Sleep(500 * time.Microsecond) {
			if time.Now().After(limit) {
				v.t.Fatal("a key had no effect")
			}
		}
	}
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(time.Duration(20+len(delays)%17) * time.Millisecond) {
		keys, began := len(c.window.Events(rig.KeyDown)), time.Now()
		v.Display.Tap(rig.KeyA)
		soon(func() bool { return len(c.window.Events(rig.KeyDown)) > keys })
		ink := color.RGBA{R: byte(keys), G: 99, A: 255}
		c.Fill(image.Rect(16, 392, 26, 410), ink)
		soon(func() bool { return v.Display.Pixels().RGBAAt(mark.X, mark.Y) == ink })
		delays = append(delays, time.Since(began).Seconds()*1000)
	}
	slices.Sort(delays)
	return delays[len(delays)/2], delays[len(delays)*95/100]
}

func BenchmarkTypingBesideAFile(b *testing.B) {
	const size = 20e6
	file := makeFile(b, filepath.Join(rig.TempDir(b), "file.bin"), size)
	for _, way := range []string{"up", "down"} {
		b.Run(way, func(b *testing.B) {
			c := share(b, "--control", "--unattended")
			link := rig.StartProxy(b, c.address())
			link.SetShape(wideLink)
			v := visit(b, link.Via(c.link))
			v.controls(c, image.Pt(50, 50))
			arrived, begin := filepath.Join(c.inbox(), "file.bin"), func() { drop(v.Browser, file) }
			if way == "down" {
				c.command("files", "offer", file)
				arrived, begin = filepath.Join(keepDownloads(b, v.Browser), "file.bin"), func() { click(v.Browser, "#offers button") }
			}
			median, p95 := v.typingDelays(c, 4*time.Second)
			for b.Loop() {
				begin()
				busyMedian, busyP95 := v.typingDelays(c, 7500*time.Millisecond)
				rig.Eventually(b, "the file", func() bool { return os.Remove(arrived) == nil })
				b.ReportMetric(busyMedian-median, "ms-more-median")
				b.ReportMetric(busyP95-p95, "ms-more-p95")
			}
			b.ReportMetric(median, "ms-alone")
			b.ReportMetric(100*8*size*float64(b.N)/b.Elapsed().Seconds()/wideLink.BitsPerSecond, "%-of-link")
		})
	}
}

func BenchmarkSmallFiles(b *testing.B) {
	folder := filepath.Join(rig.TempDir(b), "small")
	for i := range 5000 {
		makeFile(b, filepath.Join(folder, strconv.Itoa(i/100), strconv.Itoa(i)), int64(1500+i%1001))
	}
	for name, shape := range map[string]rig.Shape{"loopback": {}, "20Mbit": wideLink} {
		b.Run(name, func(b *testing.B) {
			c := share(b, "--control", "--unattended")
			link := rig.StartProxy(b, c.address())
			link.SetShape(shape)
			v := visit(b, link.Via(c.link))
			v.waitPage("input", "live")
			for b.Loop() {
				drop(v.Browser, folder)
				waitTransfer(v.Browser, "moving")
				waitTransfer(v.Browser, "done")
			}
			waitContents(b, filepath.Join(c.inbox(), "small"), contents(folder))
		})
	}
}

// onsets returns a function that lists when each beep has begun on the speakers, in samples' time carried over to the clock.
func onsets(speakers *rig.Speakers) func() []time.Time {
	heard := speakers.Record()
	return func() (times []time.Time) {
		// The recording's end is now, less a lag that is least just after a piece has come.
		var start time.Time
		for range 40 {
			now := time.Now()
			if guess := now.Add(-time.Duration(len(heard())/2) * time.Second / rig.SampleRate); start.IsZero() || guess.Before(start) {
				start = guess
			}
			time.Sleep(time.Millisecond)
		}
		lastLoud := -rig.SampleRate
		for i, sample := range heard() {
			if sample > 1<<12 {
				if i-lastLoud > rig.SampleRate/2 {
					times = append(times, start.Add(time.Duration(i/2)*time.Second/rig.SampleRate))
				}
				lastLoud = i
			}
		}
		return times
	}
}

func BenchmarkSound(b *testing.B) {
	c, host := shareSound(b)
	link := rig.StartProxy(b, c.address())
	link.SetShape(rig.Shape{BitsPerSecond: 100e6, RoundTrip: 2 * time.Millisecond})
	v, speakers := visitWithSpeakers(b, link.Via(c.link))
	v.toggleSound()
	cost := func(of string) {
		const period = 6 * time.Second
		time.Sleep(time.Second)
		cpu, bytes := c.agent.CPU(), link.BytesDown()
		time.Sleep(period)
		b.ReportMetric(100*(c.agent.CPU()-cpu).Seconds()/period.Seconds(), "%-core-"+of)
		b.ReportMetric(float64(link.BytesDown()-bytes)/period.Seconds(), "B/s-"+of)
	}
	for b.Loop() {
		played, heard := onsets(host), onsets(speakers)
		time.Sleep(time.Second)
		// A hum under the beeps, as in music, keeps the sound flowing.
		host.Play(slices.Repeat(slices.Concat(slices.Repeat([]int16{300, 300, -300, -300}, rig.SampleRate/5), rig.Tone(1000, 1000, 0.1)), 14))
		cost("playing")
		time.Sleep(time.Second)
		from, to := played(), heard()
		if len(from) != 14 || len(to) != 14 {
			b.Fatalf("%d beeps were played and %d heard, of 14", len(from), len(to))
		}
		var delays []float64
		for i := range from {
			delays = append(delays, to[i].Sub(from[i]).Seconds()*1000)
		}
		slices.Sort(delays)
		b.ReportMetric(delays[len(delays)/2], "ms-behind-median")
		b.ReportMetric(slices.Max(delays), "ms-behind-most")
		cost("nothing-playing")
		zeros := host.Play(make([]int16, 20*rig.SampleRate))
		time.Sleep(5 * time.Second)
		cost("playing-zeros")
		zeros.Stop()
	}
}
