package script

// A node is a piece of syntax, in one form for all languages. Its kind says what its text and kids are.
type node struct {
	kind nodeKind
	text string
	kids []*node
}

type nodeKind int

const (
	otherNode    nodeKind = iota // syntax that is not followed; the expressions within it
	nameNode                     // the name
	numberNode                   // the digits
	stringNode                   // the content
	templateNode                 // the pieces
	listNode                     // the items
	tableNode                    // the items, mostly pairs
	pairNode                     // key and value
	memberNode                   // the name; the owner
	indexNode                    // the owner and the index
	callNode                     // the function and its arguments
	unaryNode                    // the operator; the operand
	binaryNode                   // the operator; the operands
	assignNode                   // the operator, which is := for a declaration; target and value
	functionNode                 // the name, if any; a list of parameters, the body, and decorators
	classNode                    // the name; the body
	blockNode                    // the statements
	ifNode                       // the condition, and what runs if it holds and if not
	forNode                      // the variable, what it runs over, and the body
	leaveNode                    // return, break or the like; the result
)

// tagged is the text of a call that is a tagged template of JavaScript.
const tagged = "`"

func newNode(kind nodeKind, text string, kids ...*node) *node { return &node{kind, text, kids} }

func newName(name string) *node { return newNode(nameNode, name) }

func newString(content string) *node { return newNode(stringNode, content) }

func newCall(function *node, arguments ...*node) *node {
	return newNode(callNode, "", append([]*node{function}, arguments...)...)
}

// callNamed returns a call of the function with a name.
func callNamed(name string, arguments ...*node) *node { return newCall(newName(name), arguments...) }

func newIf(test, then, otherwise *node) *node { return newNode(ifNode, "", test, then, otherwise) }

// nothing returns a node that has no effect and an unknown value.
func nothing() *node { return new(node) }

// perhaps returns a node that may or may not run its body.
func perhaps(body *node) *node { return newIf(nothing(), body, nothing()) }

func declare(target, value *node) *node { return newNode(assignNode, ":=", target, value) }
