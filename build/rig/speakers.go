package rig

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
)

// SampleRate is that of Speakers and of Tone, which are stereo, with 16 bits a sample.
const SampleRate = 48_000

// Speakers is a real PulseAudio whose one output, "speakers", leads nowhere.
type Speakers struct {
	Server *Process

	t   T
	dir string
}

// StartSpeakers starts the server.
func StartSpeakers(t T) *Speakers {
	t.Helper()
	s := &Speakers{t: t, dir: TempDir(t)}
	s.Start()
	return s
}

// Start starts the server again, once it has been stopped.
func (s *Speakers) Start() {
	s.t.Helper()
	socket := filepath.Join(s.dir, "socket")
	_ = os.Remove(socket)
	s.Server = Start(s.t, Command([]string{"HOME=" + s.dir, "XDG_RUNTIME_DIR=" + s.dir}, "pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no",
		// Without rewinds it renders at most 50 ms ahead, as a sound card would; with them, 2 s.
		"-L", "module-null-sink sink_name=speakers rate=48000 norewinds=1",
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket))
	Eventually(s.t, "PulseAudio to listen", func() bool { _, err := os.Stat(socket); return err == nil })
}

// Address is the value of PULSE_SERVER that leads to these speakers.
func (s *Speakers) Address() string { return "unix:" + filepath.Join(s.dir, "socket") }

// Env is the environment entry that leads a program to these speakers.
func (s *Speakers) Env() string { return "PULSE_SERVER=" + s.Address() }

// Control runs pactl.
func (s *Speakers) Control(args ...string) string {
	s.t.Helper()
	return Output(s.t, Command([]string{s.Env(), "HOME=" + s.dir}, "pactl", args...))
}

// Play plays samples on the default output.
func (s *Speakers) Play(samples []int16) *Process {
	s.t.Helper()
	file := filepath.Join(TempDir(s.t), "samples")
	raw, _ := binary.Append(nil, binary.LittleEndian, samples)
	Check(s.t, "writing samples", os.WriteFile(file, raw, 0o600))
	return Start(s.t, Command([]string{s.Env(), "HOME=" + s.dir}, "pacat", "--raw", "--format=s16le", "--rate=48000", "--latency-msec=100", file))
}

// Record starts recording the speakers. The function returns all that they have played since.
func (s *Speakers) Record() func() []int16 {
	s.t.Helper()
	recorder := Start(s.t, Command([]string{s.Env(), "HOME=" + s.dir}, "parec", "--device=speakers.monitor", "--format=s16le", "--rate=48000", "--latency-msec=10"))
	return func() []int16 {
		raw := []byte(recorder.Stdout())
		samples := make([]int16, len(raw)/4*2)
		_, _ = binary.Decode(raw, binary.LittleEndian, samples) // sized to fit
		return samples
	}
}

// Tone is a sine of one pitch on the left and another on the right, at half of full scale.
func Tone(left, right, seconds float64) []int16 {
	samples := make([]int16, 2*int(seconds*SampleRate))
	for i := range samples {
		samples[i] = int16(1 << 14 * math.Sin(2*math.Pi*[]float64{left, right}[i%2]*float64(i/2)/SampleRate))
	}
	return samples
}

// Loudness is the amplitude of a pitch in one channel, 0 or 1, of the last tenth of a second, as a share of full scale.
func Loudness(samples []int16, channel int, pitch float64) float64 {
	const length = SampleRate / 10
	samples = samples[max(0, len(samples)-2*length):]
	var across, up float64
	for i := channel; i < len(samples); i += 2 {
		sin, cos := math.Sincos(2 * math.Pi * pitch * float64(i/2) / SampleRate)
		across, up = across+cos*float64(samples[i]), up+sin*float64(samples[i])
	}
	return 2 * math.Hypot(across, up) / length / (1 << 15)
}
