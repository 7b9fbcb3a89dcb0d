// Every choice here is settled within a few tokens, never by looking past a nested expression.
// That keeps parsing linear. Chains are loops, so only brackets and CASE make the parser recurse.
grammar Tenon;

options { caseInsensitive = true; }

// The word after INTERVAL's amount, unless the amount is text that names its own unit.
tokens { TIME_UNIT }

// Scripts are cut at their semicolons before they get here.
singleStatement : statement EOF ;
expressionList  : expression (',' expression)* EOF ;

statement
    : query                                                                     # select
    | CREATE orReplace? kind=(STREAM | TABLE) ifNotExists? qualifiedName withOptions? # createInput
    | collectionDefinition                                                      # createCollection
    | CREATE INDEX ifNotExists? name? ON qualifiedName '(' path ')'             # createIndex
    | CREATE WORKSPACE ifNotExists? name                                        # createWorkspace
    | DROP kind=(STREAM | TABLE | COLLECTION | INDEX | WORKSPACE) (IF EXISTS)? qualifiedName # drop
    | (SHOW | LIST)
      kind=(STREAMS | TABLES | COLLECTIONS | INDEXES | WORKSPACES | FUNCTIONS)  # show
    | DESCRIBE qualifiedName                                                    # describe
    | EXPLAIN (query | collectionDefinition | COLLECTION? qualifiedName)        # explain
    | INSERT INTO qualifiedName ('(' path (',' path)* ')')? VALUES row (',' row)* # insert
    | DELETE FROM qualifiedName tableAlias? (WHERE expression)?                 # delete
    | SET (STRING | path) '=' optionValue                                       # set
    | RESUME qualifiedName                                                      # resume
    | CHECKPOINT                                                                # checkpoint
    | VACUUM                                                                    # vacuum
    ;

collectionDefinition
    : CREATE orReplace? COLLECTION ifNotExists? qualifiedName withOptions?
      (FROM input (',' input)*)? (AS query)?
    ;

orReplace   : OR REPLACE ;
ifNotExists : IF NOT EXISTS ;
input       : qualifiedName REQUIRED? ;
withOptions : WITH '(' option (',' option)* ')' ;
option      : word '=' optionValue ;
optionValue : literal | '-' NUMBER ;
row         : '(' expression (',' expression)* ')' ;

// Queries

query
    : (WITH namedQuery (',' namedQuery)*)? queryTerm union* orderBy? (limit offset? | offset limit?)?
    ;

namedQuery : name AS '(' query ')' ;
union      : UNION (ALL | DISTINCT)? queryTerm ;
queryTerm  : selection | '(' query ')' ;
orderBy    : ORDER BY sortKey (',' sortKey)* ;
sortKey    : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;
limit      : LIMIT rowCount ;
offset     : OFFSET rowCount ;
rowCount   : NUMBER | parameter ;

selection
    : SELECT (DISTINCT | ALL)? selectItem (',' selectItem)*
      (FROM joined (',' joined)*)?
      (WHERE where=expression)?
      (GROUP BY groupBy+=expression (',' groupBy+=expression)*)?
      (HAVING having=expression)?
    ;

selectItem : star | expression columnAlias? ;
star       : '*' (EXCEPT '(' word (',' word)* ')')? ;
joined     : relation join* ;

join
    : kind=CROSS JOIN relation
    | (kind=INNER | kind=(LEFT | RIGHT | FULL) OUTER?)? JOIN relation
      (ON expression | USING '(' word (',' word)* ')')
    ;

relation
    : qualifiedName tableAlias?                                                 # named
    | '(' query ')' tableAlias?                                                 # subquery
    | UNNEST '(' expression (AS element=word)? ')' (WITH ORDINALITY)?
      (tableAlias ('(' column=word (',' ordinal=word)? ')')?)?                  # unnest
    ;

// Expressions

expression  : conjunction (OR conjunction)* ;
conjunction : condition (AND condition)* ;
condition   : NOT* value test* ;

test
    : operator=('=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=') value       # comparison
    | IS NOT? (what=(NULL | UNDEFINED | TRUE | FALSE) | DISTINCT FROM value)    # is
    | NOT? IN '(' (query | expression (',' expression)*) ')'                    # in
    | NOT? BETWEEN low=value AND high=value                                     # between
    | NOT? (LIKE | ILIKE) pattern=value (ESCAPE escape=value)?                  # like
    ;

// The builder applies these operators' precedence, which keeps the parse tree shallow.
value   : operand (operators+=('*' | '/' | '%' | '+' | '-' | '||') operand)* ;
operand : sign* primary suffix* ;
sign    : '+' | '-' ;

suffix
    : access=('.' | '->') (word | star)
    | '[' expression ']'
    | '::' type
    ;

primary
    : literal                                                                   # constant
    | (TIMESTAMP | DATE | TIME) STRING                                          # typedLiteral
    | INTERVAL amount=(NUMBER | STRING) TIME_UNIT?                              # interval
    | parameter                                                                 # placeholder
    | '(' expression ')'                                                        # parenthesized
    | CASE subject=expression? branch+ (ELSE otherwise=expression)? END         # case
    | (CAST | TRY_CAST) '(' expression AS type ')'                              # cast
    | EXTRACT '(' word FROM expression ')'                                      # extract
    | (CURRENT_TIMESTAMP | CURRENT_DATE) ('(' ')')?                             # now
    | ARRAY? '[' (expression (',' expression)*)? ']'                            # array
    | STRUCT '(' (structField (',' structField)*)? ')'                          # struct
    | '{' (objectField (',' objectField)*)? '}'                                 # object
    | name '(' arguments? ')' (ignoreNulls filter? | filter ignoreNulls?)?      # call
    | name                                                                      # column
    ;

arguments   : DISTINCT? argument (',' argument)* ignoreNulls? orderBy? limit? ;
argument    : star | expression ;
ignoreNulls : IGNORE NULLS ;
filter      : FILTER '(' WHERE expression ')' ;
branch      : WHEN when=expression THEN then=expression ;
structField : word ':=' expression ;
objectField : (STRING | word) ':' expression ;
type        : (DOUBLE PRECISION | name) ('(' NUMBER (',' NUMBER)? ')')? ;
literal     : NUMBER | STRING | TRUE | FALSE | NULL | UNDEFINED ;
parameter   : ':' word ;

// Names. Each rule below admits more keywords than the one before; a new keyword joins the first
// that it can.

qualifiedName : name ('.' word)? ;
path          : name (('.' | '->') word)* ;
tableAlias    : AS word | bareTableAlias ;
columnAlias   : AS word | bareColumnAlias ;

bareTableAlias
    : IDENTIFIER | QUOTED_IDENTIFIER
    | ASC | CHECKPOINT | COLLECTION | COLLECTIONS | DATE | DELETE | DESC | DESCRIBE
    | DOUBLE | ELSE | END | EXISTS | EXPLAIN | FILTER | FIRST | FUNCTIONS | IF | IGNORE
    | INDEX | INDEXES | INTO | LAST | LIST | NULLS | OFFSET | ORDINALITY | PRECISION
    | REPLACE | REQUIRED | RESUME | SET | SHOW | STREAM | STREAMS | TABLE | TABLES | THEN
    | TIME | TIMESTAMP | VACUUM | VALUES | WORKSPACE | WORKSPACES
    ;

bareColumnAlias
    : bareTableAlias
    | CREATE | CROSS | DROP | FULL | GROUP | INNER | INSERT | LEFT | LIMIT | ORDER | OUTER
    | RIGHT
    ;

name
    : bareColumnAlias
    | BETWEEN | BY | ESCAPE | EXCEPT | HAVING | ILIKE | IN | INTERSECT | IS | JOIN | LIKE
    | NATURAL | ON | UNION | USING | WITH
    ;

word
    : name
    | ALL | AND | AS | CASE | CURRENT_DATE | CURRENT_TIMESTAMP | DISTINCT | FALSE | FROM
    | NOT | NULL | OR | SELECT | TRUE | UNDEFINED | WHEN | WHERE
    // Tokenizer makes these plain identifiers unless their own syntax follows.
    | ARRAY | CAST | EXTRACT | INTERVAL | STRUCT | TRY_CAST | UNNEST
    ;

ALL : 'ALL' ;
AND : 'AND' ;
ARRAY : 'ARRAY' ;
AS : 'AS' ;
ASC : 'ASC' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CHECKPOINT : 'CHECKPOINT' ;
COLLECTION : 'COLLECTION' ;
COLLECTIONS : 'COLLECTIONS' ;
CREATE : 'CREATE' ;
CROSS : 'CROSS' ;
CURRENT_DATE : 'CURRENT_DATE' ;
CURRENT_TIMESTAMP : 'CURRENT_TIMESTAMP' ;
DATE : 'DATE' ;
DELETE : 'DELETE' ;
DESC : 'DESC' ;
DESCRIBE : 'DESCRIBE' ;
DISTINCT : 'DISTINCT' ;
DOUBLE : 'DOUBLE' ;
DROP : 'DROP' ;
ELSE : 'ELSE' ;
END : 'END' ;
ESCAPE : 'ESCAPE' ;
EXCEPT : 'EXCEPT' ;
EXISTS : 'EXISTS' ;
EXPLAIN : 'EXPLAIN' ;
EXTRACT : 'EXTRACT' ;
FALSE : 'FALSE' ;
FILTER : 'FILTER' ;
FIRST : 'FIRST' ;
FROM : 'FROM' ;
FULL : 'FULL' ;
FUNCTIONS : 'FUNCTIONS' ;
GROUP : 'GROUP' ;
HAVING : 'HAVING' ;
IF : 'IF' ;
IGNORE : 'IGNORE' ;
ILIKE : 'ILIKE' ;
IN : 'IN' ;
INDEX : 'INDEX' ;
INDEXES : 'INDEXES' ;
INNER : 'INNER' ;
INSERT : 'INSERT' ;
INTERSECT : 'INTERSECT' ;
INTERVAL : 'INTERVAL' ;
INTO : 'INTO' ;
IS : 'IS' ;
JOIN : 'JOIN' ;
LAST : 'LAST' ;
LEFT : 'LEFT' ;
LIKE : 'LIKE' ;
LIMIT : 'LIMIT' ;
LIST : 'LIST' ;
NATURAL : 'NATURAL' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
NULLS : 'NULLS' ;
OFFSET : 'OFFSET' ;
ON : 'ON' ;
OR : 'OR' ;
ORDER : 'ORDER' ;
ORDINALITY : 'ORDINALITY' ;
OUTER : 'OUTER' ;
PRECISION : 'PRECISION' ;
REPLACE : 'REPLACE' ;
REQUIRED : 'REQUIRED' ;
RESUME : 'RESUME' ;
RIGHT : 'RIGHT' ;
SELECT : 'SELECT' ;
SET : 'SET' ;
SHOW : 'SHOW' ;
STREAM : 'STREAM' ;
STREAMS : 'STREAMS' ;
STRUCT : 'STRUCT' ;
TABLE : 'TABLE' ;
TABLES : 'TABLES' ;
THEN : 'THEN' ;
TIME : 'TIME' ;
TIMESTAMP : 'TIMESTAMP' ;
TRUE : 'TRUE' ;
TRY_CAST : 'TRY_CAST' ;
UNDEFINED : 'UNDEFINED' ;
UNION : 'UNION' ;
UNNEST : 'UNNEST' ;
USING : 'USING' ;
VACUUM : 'VACUUM' ;
VALUES : 'VALUES' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;
WITH : 'WITH' ;
WORKSPACE : 'WORKSPACE' ;
WORKSPACES : 'WORKSPACES' ;

SEMICOLON     : ';' ;
COMMA         : ',' ;
OPEN_PAREN    : '(' ;
CLOSE_PAREN   : ')' ;
OPEN_BRACKET  : '[' ;
CLOSE_BRACKET : ']' ;
OPEN_BRACE    : '{' ;
CLOSE_BRACE   : '}' ;

STRING            : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED_IDENTIFIER : '"' (~'"' | '""')* '"' | '`' (~'`' | '``')* '`' ;
NUMBER            : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{M}\p{Nd}_$]* ;

LINE_COMMENT  : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE options { caseInsensitive = false; } : [\p{White_Space}\uFEFF]+ -> skip ;

// Mistakes, each of which Tokenizer explains.
UNCLOSED_STRING  : '\'' (~'\'' | '\'\'')* ;
UNCLOSED_NAME    : '"' (~'"' | '""')* | '`' (~'`' | '``')* ;
UNCLOSED_COMMENT : '/*' ;
MALFORMED_NUMBER : NUMBER IDENTIFIER ;
CURLY_QUOTE      : [\u2018\u2019\u201C\u201D] ;
STRAY_CHARACTER  : . ;
