# Leaves what a C++ header's users see. The namespace goes too, because cpp.rst opens it once for all headers.
/^ private:/,/^};/ { /^};/!s/.*// }
/^namespace whitecap {/ s/.*//
/^}  \/\/ namespace whitecap$/ s/.*//
