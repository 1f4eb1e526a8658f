<!-- The machine's enclosure, open at the top and towards the robot. Its origin is under the chuck. -->
<mujoco>
  <default>
    <geom type="box" rgba="0.3 0.45 0.6 1"/>
  </default>
  <worldbody>
    <body name="enclosure">
      <geom name="back" pos="0.13 0.04 0.09" size="0.01 0.14 0.09"/>
      <geom name="side" pos="0.02 0.19 0.09" size="0.12 0.01 0.09"/>
    </body>
  </worldbody>
</mujoco>
