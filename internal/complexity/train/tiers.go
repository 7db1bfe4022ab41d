package main

import (
	"math"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// Chosen by cross-validation.
const (
	epochs     = 24.0
	ownRate    = 0.5  // of a feature's own weights
	sharedRate = 0.6  // of the weights that words share through their vectors
	damping    = 0.02 // keeps a rare feature's first steps small
	dropout    = 0.25

	pastedLoss, ownLoss = 0.5, 0.4 // push the gate shut on pasted material, and open on the user's own words

	// This share of the prompts is read without the own weights of features that have fewer uses than commonUses.
	unseenShare, commonUses = 0.3, 30

	temperature = 0.9 // calibrates the confidence
)

const tierLanes = model.Outcome

type lanes = [tierLanes]float64

// A parameter is trained by AdaGrad.
type parameter struct{ value, squares lanes }

func (p *parameter) step(gradient *lanes, factor, rate float64) {
	for lane, g := range gradient {
		g *= factor
		p.squares[lane] += g * g
		p.value[lane] -= rate * g / math.Sqrt(p.squares[lane]+damping)
	}
}

// A tierNet is the gated sum of model.Estimate, in which a word's weights are its own plus a projection of its vector.
type tierNet struct {
	*vocabulary
	progress float64 // the share of the training that is done
	own      []parameter
	shared   [len(vector{})]parameter
}

type clause struct {
	ids              []int32
	vector           vector
	sum              lanes
	size, open, gate float64
	pasted           bool
}

// fitTiers learns the classes, the gate and the prior from the labelled prompts.
func fitTiers(v *vocabulary, c corpus) {
	net, a := &tierNet{vocabulary: v}, newAugmenter(c, 1)
	for range int(epochs) {
		net.progress += 1 / epochs
		for _, i := range a.Perm(len(c.prompts)) {
			text, material := a.dress(c.prompts[i])
			net.learn(net.read(text, material, a), c.prompts[i])
		}
	}
	for id := range net.own {
		f, weights := &v.features[id], net.own[id].value
		if f.vector != nil {
			net.project(f.vector, &weights)
		}
		for class := range model.Classes {
			weights[class] /= temperature
		}
		copy(f.Weights[:], weights[:])
	}
}

func (n *tierNet) project(v *vector, sum *lanes) {
	for i, x := range v {
		for lane, w := range &n.shared[i].value {
			sum[lane] += float64(x) * w
		}
	}
}

// read drops some features, so that no prompt is learnt by one of them alone.
func (n *tierNet) read(text, material string, a *augmenter) []clause {
	var f model.Features
	// A clause is pasted if nearly all its features occur in the material.
	pasted := map[uint32]bool{}
	for rest := material; rest != ""; rest = rest[min(len(rest), 300):] {
		f.Read(rest[:min(len(rest), 400)])
		for _, key := range f.All() {
			pasted[key] = true
		}
	}
	f.Read(text)
	unseen := a.chance(unseenShare)
	clauses := make([]clause, f.Clauses())
	for i := range clauses {
		c := &clauses[i]
		c.size = float64(len(f.Clause(i)))
		shared := 0.0
		for _, key := range f.Clause(i) {
			if pasted[key] {
				shared++
			}
			id := n.id(key)
			n.features[id].uses += 1 / epochs
			if (!unseen || n.features[id].uses > commonUses*n.progress) && !a.chance(dropout) {
				c.ids = append(c.ids, id)
			}
			if v := n.features[id].vector; v != nil && !a.chance(dropout) {
				for j, x := range v {
					c.vector[j] += x / float32(1-dropout)
				}
			}
		}
		c.pasted = shared > 0 && c.size-shared <= 4
	}
	n.own = append(n.own, make([]parameter, len(n.features)-len(n.own))...)
	return clauses
}

func (n *tierNet) learn(clauses []clause, p prompt) {
	var total lanes
	gated := 0.0
	for i := range clauses {
		c := &clauses[i]
		for _, id := range c.ids {
			for lane, w := range &n.own[id].value {
				c.sum[lane] += w / (1 - dropout)
			}
		}
		n.project(&c.vector, &c.sum)
		c.open = model.Sigmoid(c.sum[model.Gate] / math.Sqrt(c.size))
		c.gate = c.open * c.open
		for lane, sum := range c.sum {
			total[lane] += c.gate * sum
		}
		gated += c.gate * c.gate * c.size
	}
	norm := model.Norm(gated)
	var loss lanes // its derivative by each lane's output
	for lane := range total {
		total[lane] /= norm
	}
	copy(loss[:], total[:model.Classes])
	model.Softmax(loss[:model.Classes])
	loss[p.class]--
	loss[model.Prior] = model.Sigmoid(total[model.Prior]) - p.Gain

	for i := range clauses {
		c := &clauses[i]
		var gradient lanes
		byGate := 0.0
		for lane, d := range loss {
			gradient[lane] = d * c.gate / norm
			byGate += d * (c.sum[lane] - total[lane]*c.gate*c.size/norm) / norm
		}
		byGate *= 2 * c.gate * (1 - c.open)
		if c.pasted {
			byGate += pastedLoss * c.open
		} else {
			byGate += ownLoss * (c.open - 1)
		}
		gradient[model.Gate] = byGate / math.Sqrt(c.size)
		for _, id := range c.ids {
			n.own[id].step(&gradient, 1, ownRate)
		}
		for j, x := range c.vector {
			n.shared[j].step(&gradient, float64(x), sharedRate)
		}
	}
}
