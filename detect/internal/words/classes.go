package words

// A Role is what a word or phrase says about the names and addresses near it.
type Role uint8

// The roles, in the order of RoleNames. Those up to Relation announce a name.
const (
	Title Role = iota + 1
	TitleOrStreet
	NameField
	Greeting
	SignOff
	Contact
	Relation
	Street
	Unit
	AddressField
	Region
	Particle
)

// RoleNames are the roles' names in the training word list. Only the models tell the later ones apart.
const RoleNames = "title titleorstreet namefield greeting signoff contact relation street unit addressfield region " +
	"particle direction calendar company speech general job"

// A Concept groups the words and phrases that are the same evidence for or against a private document.
type Concept uint8

// The concepts come in runs, in the order of ConceptNames. A topic's telling concepts come before those that are
// also everyday words.
const (
	FirstMedical Concept = 1
	Lab          Concept = 8
	Clinical     Concept = 10
	WeakMedical  Concept = 11
	FirstMoney   Concept = 16
	WeakMoney    Concept = 24
	FirstNeutral Concept = 30
	Me           Concept = 30
	Third        Concept = 32
)

// ConceptNames are the concepts' names in the training word list.
const ConceptNames = "record chart patient disease symptom drug procedure lab diagnosed clinical " +
	"body dose care aged complaint " +
	"payslip paytotal deduction statement balance transaction taxform debt " +
	"wage pay employee account money period " +
	"me you third was has ask explain invent puzzle exam program handle honorific time currency research advice"
