package config

// Trials configures the comparison of cheap and strong answers on a sample of the traffic.
type Trials struct {
	// The share of requests that also go to the other model, from 0 (off) to 1.
	SampleRate float64 `json:"sample_rate"`
	// The most that trials may cost, in dollars a day (UTC). A sample rate needs it.
	DailyBudget float64 `json:"daily_budget"`
	// The provider/model that compares the two answers. Empty: the strong model of each trial.
	Judge string `json:"judge"`
	// A tier stops moving while its cheap answer is as good in less than this share of its trials, from 0 (off) to 1.
	QualityFloor float64 `json:"quality_floor"`
	// A file that gets one JSON line for each judged trial, for sluice tune. It holds hashes of words, and no text. Empty: none.
	Path string `json:"path"`
}

// On reports whether any request is sampled.
func (t Trials) On() bool { return t.SampleRate > 0 }

func (t Trials) validate(p *problems) {
	if t.SampleRate > 1 {
		p.add("trials.sample_rate is %v; write a share from 0 to 1, such as 0.02 for 2%%", t.SampleRate)
	}
	if t.QualityFloor > 1 {
		p.add("trials.quality_floor is %v; write a share from 0 to 1, such as 0.9 for 90%%", t.QualityFloor)
	}
	if t.On() && t.DailyBudget == 0 {
		p.add("trials.sample_rate needs trials.daily_budget, the most that trials may cost in dollars a day")
	}
	if t.QualityFloor > 0 && !t.On() {
		p.add("trials.quality_floor needs trials.sample_rate, because only trials measure quality")
	}
}
