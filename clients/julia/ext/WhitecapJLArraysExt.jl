"JLArrays.jl's arrays, which behave as a GPU's but lie in host memory, so that GPU code can be tested without a GPU."
module WhitecapJLArraysExt

using JLArrays: JLArray
using Whitecap: Whitecap, Address

Whitecap.isdense(::JLArray)::Bool = true
Whitecap.address(x::JLArray)::Address = pointer(x)

end
