package rig_test

import (
	"image"
	"image/color"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"porthole/build/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var orange = color.RGBA{R: 255, G: 128, A: 255}

func TestPaintShowsThroughResizeAndRestart(t *testing.T) {
	display := rig.StartDisplay(t, 640, 480)
	for _, step := range []struct {
		change func(width, height int)
		size   image.Point
	}{{display.Resize, image.Pt(320, 200)}, {display.Restart, image.Pt(800, 600)}} {
		step.change(step.size.X, step.size.Y)
		want := rig.NewPicture(step.size)
		want.Fill(image.Rect(10, 20, 300, 190), orange)
		display.Paint(image.Point{}, want)
		rig.Check(t, "the screen", display.Screenshot().Differs(want))
	}
}

func TestWindowAndTerminalGetInput(t *testing.T) {
	display := rig.StartDisplay(t, 640, 480)
	window := display.OpenWindow(image.Rect(0, 0, 640, 480))
	display.Move(image.Pt(30, 40))
	display.Button(3, true)
	display.Key(rig.KeyShift, true)
	if keys, buttons := display.KeysDown(), display.ButtonsDown(); !slices.Equal(keys, []byte{rig.KeyShift}) || !slices.Equal(buttons, []byte{3}) {
		t.Errorf("keys %v and buttons %v are down", keys, buttons)
	}
	if got, want := window.Events(rig.ButtonDown), (rig.Event{Kind: rig.ButtonDown, Code: 3, At: image.Pt(30, 40)}); !slices.Equal(got, []rig.Event{want}) {
		t.Errorf("the window got %v, want %v", got, want)
	}
	terminal := display.OpenTerminal()
	display.Tap(rig.KeyA)
	rig.Eventually(t, "a capital A", func() bool { return terminal.Text() == "A" })
}

func TestHeadedBrowserFillsItsDisplayAndTakesKeys(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<body style="background:#ff8000" onkeydown="this.append(event.code)">`)
	}))
	defer site.Close()
	browser := rig.StartHeadedBrowser(t, 800, 600)
	browser.Open(site.URL)
	rig.Eventually(t, "the page in both corners", func() bool {
		screen := browser.Display.Pixels()
		return screen.RGBAAt(0, 0) == orange && screen.RGBAAt(799, 599) == orange
	})
	browser.Display.Click(image.Pt(400, 300))
	browser.Display.Tap(rig.KeyA)
	browser.WaitText("KeyA")
	if got := browser.Screenshot().RGBAAt(400, 300); got != orange {
		t.Errorf("the screenshot is %v", got)
	}
}

func TestPanelCanBeRestarted(t *testing.T) {
	bus := rig.StartBus(t, rig.StartDisplay(t, 640, 480))
	bus.StartPanel().Stop()
	if panel := bus.StartPanel(); panel.Exited() {
		t.Error("the second panel ended")
	}
}

func TestProxyDelaysStallsAndCuts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, "listening", err)
	defer listener.Close()
	rig.WaitListening(t, listener.Addr().String())
	proxy := rig.StartProxy(t, listener.Addr().String())
	proxy.SetShape(rig.Shape{BitsPerSecond: 800_000, RoundTrip: 100 * time.Millisecond})
	client, err := net.Dial("tcp", proxy.Address)
	rig.Check(t, "dialling", err)
	defer client.Close()
	server, err := listener.Accept()
	rig.Check(t, "accepting", err)
	defer server.Close()
	data := make([]byte, 10_000)

	start := time.Now()
	_, _ = server.Write(data)
	_, err = io.ReadFull(client, data)
	if took := time.Since(start); err != nil || took < 150*time.Millisecond {
		t.Errorf("100 ms of data and 50 ms of delay took %v: %v", took, err)
	}

	proxy.Stall()
	_, _ = client.Write(data)
	rig.Never(t, 300*time.Millisecond, "data crossing a stalled link", func() bool { return proxy.BytesUp() > 0 })
	proxy.Resume()
	_, err = io.ReadFull(server, data)
	rig.Check(t, "reading after the stall", err)

	proxy.Cut()
	if _, err := client.Read(data); err == nil {
		t.Error("a cut connection still reads")
	}
}
