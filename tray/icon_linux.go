package tray

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"

	"fyne.io/systray"

	"porthole/app/agent"
	"porthole/app/messages"
)

// introduce gives the item its name and an icon before the panel first asks for them.
func introduce() {
	systray.SetTitle(messages.Say("name"))
	systray.SetIcon(icon(string(agent.PhaseOffline)))
}

func menuIcon(name string) []byte { return iconPNG(name) }

// icon returns a picture whose pixels are each opaque or clear. The tray library garbles the
// colour of any in between, and the panel smooths the edge when it scales the icon down.
func icon(name string) []byte {
	source, err := png.Decode(bytes.NewReader(iconPNG(name)))
	if err != nil {
		return nil
	}
	hard := image.NewNRGBA(source.Bounds())
	draw.Draw(hard, hard.Rect, source, image.Point{}, draw.Src)
	for alpha := 3; alpha < len(hard.Pix); alpha += 4 {
		hard.Pix[alpha] = hard.Pix[alpha] / 128 * 255
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, hard) // Memory cannot fail to be written.
	return encoded.Bytes()
}
