package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"image"
	"testing"
	"time"

	"porthole/build/rig"
)

var large = flag.Bool("large", false, "share an 8K screen with 10 viewers, and not a small one with 3")

// canvasChecksum is that of the viewer's picture as RGBA. No display here is large enough to show it at 1:1.
const canvasChecksum = `(async () => {
	const bitmap = await createImageBitmap(document.getElementById('screen'));
	const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
	context.drawImage(bitmap, 0, 0);
	const { data } = context.getImageData(0, 0, bitmap.width, bitmap.height);
	bitmap.close();
	context.canvas.width = 0;
	return [...new Uint8Array(await crypto.subtle.digest('SHA-256', data))].map((byte) => byte.toString(16).padStart(2, '0')).join('');
})()`

func checksum(p rig.Picture) string {
	sum, row := sha256.New(), make([]byte, 0, 4*p.Size.X)
	for y := range p.Size.Y {
		row = row[:0]
		for x := range p.Size.X {
			c := p.RGBAAt(x, y)
			row = append(row, c.R, c.G, c.B, c.A)
		}
		sum.Write(row)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func TestEveryViewerOfALargeScreenGetsItExactly(t *testing.T) {
	t.Parallel()
	size, viewers := image.Pt(2560, 720), 3
	if *large {
		size, viewers = image.Pt(7680, 4320), 10
	}
	c := newComputer(t, size.X, size.Y)
	c.configure(fmt.Sprint("max_viewers = ", viewers))
	c.Paint(image.Point{}, markedPage(size, 1))
	c.serve("--unattended")
	var tabs []*rig.Browser
	allExact := func(step string, act func()) {
		start, cpu := time.Now(), c.agent.CPU()
		act()
		want := checksum(c.Pixels())
		for i, tab := range tabs {
			tab.WaitFor(`document.body.dataset.state === 'connected'`)
			// All the tabs decode and draw on the agent's own processors.
			if !rig.Within(5*rig.Patience, func() bool { return rig.Eval[string](tab, canvasChecksum) == want }) {
				t.Fatalf("%s: tab %d does not show the exact picture; the status is %+v", step, i, c.status())
			}
		}
		t.Logf("%s: checked after %v; the agent took %v of CPU and holds %d MB", step,
			time.Since(start).Round(time.Second/10), (c.agent.CPU() - cpu).Round(time.Second/100), c.agent.Resident()/1e6)
	}

	tabs = append(tabs, rig.StartBrowser(t))
	allExact("one viewer", func() { tabs[0].Open(c.link) })
	allExact("all viewers, and a change", func() {
		for len(tabs) < viewers {
			tab := tabs[0].NewTab()
			tab.Open(c.link)
			tab.WaitFor(`document.body.dataset.state === 'connected'`)
			tabs = append(tabs, tab)
		}
		c.Paint(size.Sub(image.Pt(1280, 720)), photograph(image.Pt(1280, 720), 1))
	})
	if now, err := c.api().Status(t.Context()); err != nil || now.Errors > 0 || len(now.Viewers) != viewers {
		t.Errorf("%d viewers are there, and %d frames failed (%s): %v", len(now.Viewers), now.Errors, now.LastError, err)
	}
}
