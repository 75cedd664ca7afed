package e2e

import (
	"image"
	"image/color"
	"testing"
	"time"

	"porthole/build/rig"
)

// BenchmarkBackEnd measures the agent's processor time on a 1920×1080 screen with one viewer: while the screen
// is still, while a caret blinks, and for each frame while a page scrolls.
func BenchmarkBackEnd(b *testing.B) {
	b.Run("X11", func(b *testing.B) { newComputer(b, 1920, 1080).reportCost(b) })
	b.Run("GDI", func(b *testing.B) { newPC(b, rig.StartDisplay(b, 1920, 1080)).reportCost(b) })
}

func (c *computer) reportCost(b *testing.B) {
	const settle, period = 9 * time.Second, 5 * time.Second
	const scrollSeconds = 4 // as frameRate has it
	c.serve("--unattended")
	v := &visitor{Browser: rig.StartHeadedBrowser(b, 2000, 1200), t: b}
	v.Open(c.link)
	v.follows(c)
	// share returns the share of one core that the agent uses while step is called again and again.
	share := func(pause time.Duration, step func(i int)) float64 {
		start, before := time.Now(), c.agent.CPU()
		for i := 0; time.Since(start) < period; i++ {
			step(i)
			time.Sleep(pause)
		}
		return float64(c.agent.CPU()-before) / float64(time.Since(start))
	}
	time.Sleep(settle)
	b.ReportMetric(100*share(period, func(int) {}), "%-still")
	b.ReportMetric(100*share(530*time.Millisecond, func(i int) { c.Fill(image.Rect(99, 99, 101, 120), color.Gray{Y: byte(^i % 2 * 255)}) }), "%-caret")

	page := markedPage(image.Pt(1920, 6000), 1)
	before := c.agent.CPU()
	rate := v.frameRate(c, page)
	b.ReportMetric(rate, "fps")
	b.ReportMetric((c.agent.CPU()-before).Seconds()*1000/(rate*scrollSeconds), "ms/frame")
	b.ReportMetric(0, "ns/op")
}
