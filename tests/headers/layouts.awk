# Reads llvm-dwarfdump's output, and prints a line for each struct, union and enumerator that was
# declared below the folder `ours`.

function value(  text) {
  text = $0
  sub(/^[^(]*\(/, "", text)
  sub(/\)$/, "", text)
  sub(/^(0x[0-9a-f]+ )?"/, "", text)
  sub(/"$/, "", text)
  return text
}

/DW_TAG_|NULL$/ {
  depth = length($0) - length($2)
  if ($2 == "NULL") {
    depth -= 2
    if (depth in line && is_ours[depth]) print line[depth]
    delete line[depth]
  }
  tag = substr($2, 8)
  is_record = tag == "structure_type" || tag == "union_type"
  if (is_record || tag == "enumeration_type") is_ours[depth] = 0
  if (is_record) line[depth] = tag == "union_type" ? "union" : "struct"
  if (tag == "enumeration_type") delete line[depth]
  if (tag == "member") line[depth - 2] = line[depth - 2] ";"
  next
}
$1 == "DW_AT_decl_file" && tag ~ /_type$/ { is_ours[depth] = index(value(), ours) == 1 }
is_record && $1 ~ /_(name|byte_size)$/ { line[depth] = line[depth] " " value() }
tag == "member" && $1 ~ /_(name|type|bit_size|bit_offset|location)$/ {
  line[depth - 2] = line[depth - 2] " " value()
}
tag == "enumerator" && $1 == "DW_AT_name" { name = value() }
tag == "enumerator" && $1 == "DW_AT_const_value" && is_ours[depth - 2] { print "enumerator", name, value() }
