# A study's own question takes the place of {rubric}.
instructions: |
  The "trace" below is the reasoning that a model wrote for the "question". Answer this about it:

  {rubric}

  Label it true if the answer is yes, and false if it is no. Go by what is written, in any language,
  and not by whether the reasoning is right.
