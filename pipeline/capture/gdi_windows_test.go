package capture

import "testing"

// BenchmarkWholeShot is one poll of a still desktop.
func BenchmarkWholeShot(b *testing.B) {
	p := newPoller(gdi{})
	defer p.Close()
	b.ReportAllocs()
	for b.Loop() {
		p.resume()
		if _, err := p.Grab(); err != nil {
			b.Fatal(err)
		}
	}
}
