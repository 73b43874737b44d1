// Prints each step in the terms of pass.hpp. Digit number n is "dn".
#include "kernels/fft/step_listing.hpp"

#include <array>

namespace whitecap::kernels {
namespace {

using std::to_string;

std::string digit_name(Digit digit) { return "d" + to_string(digit); }

std::string text_of(const Sum& sum) {
  std::string text;
  for (const Term& term : sum) {
    text +=
        (text.empty() ? "" : " + ") + (term.weight == 1 ? "" : to_string(term.weight) + " ") + digit_name(term.digit);
  }
  return text.empty() ? "0" : text;
}

std::string text_of(const std::vector<Digit>& digits) {
  std::string text;
  for (const Digit digit : digits) text += " " + digit_name(digit);
  return text.empty() ? " none" : text;
}

struct StepText {
  const Pass& pass;

  std::string operator()(const Butterfly& step) const {
    return "butterfly " + digit_name(step.from) + " -> " + digit_name(step.to) + ", radix " +
           to_string(pass.radix(step)) + (step.real ? ", real" : "") + (step.inverse ? ", inverse" : "");
  }

  std::string operator()(const Twiddle& step) const {
    return std::string("twiddle exp(") + (step.inverse ? "" : "-") + "2 pi i (" + text_of(step.a) + ") (" +
           text_of(step.b) + ") / " + to_string(step.order) + ")";
  }

  std::string operator()(const Product& step) const {
    constexpr std::array names{"roots of unity", "chirp", "Bluestein's filter", "Rader's filter"};
    return std::string("multiply by ") + names.at(static_cast<std::size_t>(step.sequence.kind)) + " at " +
           text_of(step.index) + (step.inverse ? ", conjugated" : "");
  }

  std::string operator()(const Reindex& step) const {
    const std::string whole = digit_name(step.whole);
    const std::string parts = text_of(step.parts);
    return (step.gather ? "gather " + whole + " -> " + parts : "scatter " + parts + " -> " + whole) +
           (step.permutes()        ? ", in Rader's order"
            : step.taps.size() > 1 ? ", by " + to_string(step.taps.size()) + " taps"
                                   : "");
  }

  std::string operator()(const Map& step) const {
    return "map to " + to_string(step.channels) + (step.real ? " real" : " complex") +
           (step.channels == 1 ? " channel" : " channels") +
           (step.reductions.empty() ? "" : ", and reduce over the tile");
  }
};

}  // namespace

std::string listing_of(const Pass& pass) {
  std::string text = "  digits";
  for (Digit digit = 0; digit < std::ssize(pass.sizes); ++digit) {
    text += " " + digit_name(digit) + ":" + to_string(pass.sizes[digit]);
  }
  text += "\n";
  for (const Spectator& spectator : pass.spectators) {
    text += "  a tile holds " + to_string(spectator.width) + " of " + digit_name(spectator.digit) + "\n";
  }
  for (const auto& [digit, whole, weight] : pass.merged)
    text += "  " + digit_name(digit) + " is " + digit_name(whole) + " / " + to_string(weight) + "\n";
  if (!pass.input.mapped) text += "  load from " + text_of(pass.input.address) + "\n";
  for (std::size_t number = 0; number < pass.stages.size(); ++number) {
    const Stage& stage = pass.stages[number];
    text += "  stage " + to_string(number + 1) + ", across threads:" + text_of(stage.lanes) +
            (stage.spread == no_digit ? "" : ", across blocks: " + digit_name(stage.spread)) + "\n";
    for (const Step& step : stage.steps) {
      text += "    " + std::visit(StepText{pass}, static_cast<const Step::variant&>(step)) + "\n";
    }
  }
  if (!pass.output.mapped) text += "  store to " + text_of(pass.output.address) + "\n";
  return text;
}

}  // namespace whitecap::kernels
