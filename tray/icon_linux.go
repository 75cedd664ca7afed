package tray

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"

	"porthole/assets"
)

func menuIcon(name string) []byte {
	picture, _ := assets.Icons.ReadFile("icons/" + name + ".png") // A test sees that each exists.
	return picture
}

// icon returns a picture whose pixels are each opaque or clear. The tray library garbles the
// colour of any in between, and the panel smooths the edge when it scales the icon down.
func icon(name string) []byte {
	source, err := png.Decode(bytes.NewReader(menuIcon(name)))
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
