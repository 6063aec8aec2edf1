(class_definition name: (_) @name) @class
(function_definition name: (_) @name) @function
(decorated_definition) @decorated

(comment) @comment
(block . (expression_statement . (string) .) @layout)
(line_continuation) @layout
[(return_statement (parenthesized_expression ["(" ")"] @layout))
 (assert_statement (parenthesized_expression ["(" ")"] @layout))
 (if_statement (parenthesized_expression ["(" ")"] @layout))
 (elif_clause (parenthesized_expression ["(" ")"] @layout))
 (while_statement (parenthesized_expression ["(" ")"] @layout))
 (assignment (parenthesized_expression ["(" ")"] @layout))
 (augmented_assignment (parenthesized_expression ["(" ")"] @layout))
 (keyword_argument (parenthesized_expression ["(" ")"] @layout))
 (pair (parenthesized_expression ["(" ")"] @layout))]
(return_statement (tuple ["(" ")"] @layout))

(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import name: [(dotted_name) @member (aliased_import name: (_) @member)])
(import_from_statement module_name: (_) @import (wildcard_import))
